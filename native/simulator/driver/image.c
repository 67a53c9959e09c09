// Reading and parsing what modules and libraries are loaded from.
#include "module.h"

enum { MAX_JIT_OPTIONS = 256 };

static CUresult refuse(CUresult code, const char *reason, PtxLoadProblem *problem) {
  (void)snprintf(problem->message, sizeof problem->message, "%s", reason);
  return code;
}

// Says why in `problem->message`. `image` ends with a NUL, unless it is binary.
static CUresult parse(const char *image, PtxModule **code, PtxLoadProblem *problem) {
  if (strncmp(image, "\177ELF", 4) == 0) {
    return refuse(CUDA_ERROR_NO_BINARY_FOR_GPU,
                  "The simulator cannot run a cubin's machine code. Load PTX instead (nvcc -ptx).",
                  problem);
  }
  if (strncmp(image, "\x50\xed\x55\xba", 4) == 0 || strncmp(image, "\xb1\x43\x62\x46", 4) == 0) {
    return refuse(CUDA_ERROR_NO_BINARY_FOR_GPU,
                  "The simulator cannot open a fat binary. Load PTX instead (nvcc -ptx).", problem);
  }
  if (!strstr(image, ".version")) {
    return refuse(CUDA_ERROR_INVALID_IMAGE, "The image is not PTX: it has no .version directive.",
                  problem);
  }
  os_mutex_unlock(&driver_lock);
  *code = ptx_parse(image, strlen(image), problem);
  os_mutex_lock(&driver_lock);
  if (*code) return CUDA_SUCCESS;
  static const CUresult CODES[] = {
      [PTX_LOAD_INVALID] = CUDA_ERROR_INVALID_PTX,
      [PTX_LOAD_UNSUPPORTED] = CUDA_ERROR_NOT_SUPPORTED,
      [PTX_LOAD_TOO_NEW] = CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
      [PTX_LOAD_NO_MEMORY] = CUDA_ERROR_OUT_OF_MEMORY,
  };
  return CODES[problem->failure];
}

static void **option(const JitOptions *options, CUjit_option key) {
  for (unsigned i = 0; i < options->count; i++) {
    if (options->keys[i] == key) return &options->values[i];
  }
  return NULL;
}

static void write_log(const JitOptions *options, CUjit_option buffer_key, CUjit_option size_key,
                      const char *text) {
  void **buffer = option(options, buffer_key);
  void **size = option(options, size_key);
  if (!buffer || !*buffer || !size || (unsigned)(uintptr_t)*size == 0) return;
  (void)snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s", text);
  *size = host_pointer(strlen(*buffer));
}

static CUresult check_options(const JitOptions *options) {
  REQUIRE(options->count == 0 ||
              (options->keys && options->values && options->count <= MAX_JIT_OPTIONS),
          "The number of JIT options does not match the arrays");
  for (unsigned i = 0; i < options->count; i++) {
    REQUIRE((unsigned)options->keys[i] < CU_JIT_NUM_OPTIONS, "Unknown JIT option %d",
            options->keys[i]);
  }
  return CUDA_SUCCESS;
}

CUresult image_parse(const char *image, const JitOptions *options, PtxModule **code) {
  NOT_NULL(image);
  REQUIRE(os_memory_readable(image, 1), "image is not host memory");
  TRY(check_options(options));
  uint64_t start = os_nanoseconds();
  PtxLoadProblem problem = {0};
  CUresult result = parse(image, code, &problem);
  const char *errors = result == CUDA_SUCCESS ? "" : problem.message;
  write_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  write_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors);
  void **wall_time = option(options, CU_JIT_WALL_TIME);
  float milliseconds = (float)(os_nanoseconds() - start) / 1e6F;
  if (wall_time) memcpy((void *)wall_time, &milliseconds, sizeof milliseconds);
  return result == CUDA_SUCCESS ? result : fail(result, "%s", errors);
}

CUresult image_read(const char *path, char **image) {
  NOT_NULL(path);
  uint8_t *content = NULL;
  size_t size = 0;
  char reason[256] = "it is too large";
  OsFileResult read =
      os_file_read(path, PTX_MAX_TEXT_BYTES, &content, &size, reason, sizeof reason);
  if (read != OS_FILE_READ) {
    return fail(read == OS_FILE_TOO_LARGE ? CUDA_ERROR_INVALID_IMAGE : CUDA_ERROR_FILE_NOT_FOUND,
                "Cannot read %s: %s", path, reason);
  }
  *image = (char *)content;
  return CUDA_SUCCESS;
}
