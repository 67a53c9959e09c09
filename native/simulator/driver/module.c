#include "module.h"

#include "memory.h"

enum { MAX_JIT_OPTIONS = 256, PAGE_BYTES = 4096 };

static void close_module(void *object) {
  Module *module = object;
  for (size_t i = 0; i < module->functions.count; i++) object_destroy(module->functions.items[i]);
  for (size_t i = 0; i < module->variables.count; i++) memory_free(module->variables.items[i]);
}

static void dispose_module(void *object) {
  Module *module = object;
  objects_release(&module->functions);
  objects_release(&module->variables);
  if (module->code) ptx_free(module->code);
}

static const Class MODULE = {"module", CUDA_ERROR_INVALID_HANDLE, close_module, dispose_module};

static CUresult add_function(Module *module, const PtxKernel *kernel) {
  Function *function = object_publish(&FUNCTION, sizeof *function, module->object.context);
  ALLOCATED(function);
  if (!list_add(&module->functions, function)) {
    object_destroy(function);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  object_retain(function);
  function->module = module;
  function->kernel = kernel;
  function->max_dynamic_shared_bytes = PTX_MAX_STATIC_SHARED_BYTES - (int)kernel->shared_bytes;
  function->carveout = CU_SHAREDMEM_CARVEOUT_DEFAULT;
  function->block[0] = function->block[1] = function->block[2] = 1;
  return CUDA_SUCCESS;
}

static CUresult add_variable(Module *module, const PtxVariable *variable, uint64_t *address) {
  if (variable->alignment > PAGE_BYTES) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "Variable %s is aligned to more than %d bytes",
                variable->name, PAGE_BYTES);
  }
  Context *context = module->object.context;
  Allocation *allocation = NULL;
  TRY(memory_allocate(MEMORY_VARIABLE, context, context->device, variable->size, &allocation));
  if (!list_add(&module->variables, allocation)) {
    memory_free(allocation);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  object_retain(allocation);
  allocation->name = variable->name;
  allocation->read_only = variable->constant;
  allocation->managed = variable->managed;
  *address = allocation->start;
  return CUDA_SUCCESS;
}

static CUresult populate(Module *module) {
  for (uint32_t i = 0; i < ptx_kernel_count(module->code); i++) {
    TRY(add_function(module, ptx_kernel(module->code, i)));
  }
  uint32_t count = ptx_variable_count(module->code);
  uint64_t *addresses = calloc((size_t)count + 1, sizeof *addresses);
  ALLOCATED(addresses);
  CUresult result = CUDA_SUCCESS;
  for (uint32_t i = 0; i < count && result == CUDA_SUCCESS; i++) {
    result = add_variable(module, ptx_variable(module->code, i), &addresses[i]);
  }
  if (result == CUDA_SUCCESS) ptx_place(module->code, addresses);
  free(addresses);
  return result;
}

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

static CUresult load(CUmodule *handle, const char *image, Context *context,
                     PtxLoadProblem *problem) {
  PtxModule *code = NULL;
  CUresult result = parse(image, &code, problem);
  if (result != CUDA_SUCCESS) return fail(result, "%s", problem->message);
  problem->message[0] = '\0';
  Module *module = object_publish(&MODULE, sizeof *module, context);
  if (!module) ptx_free(code);
  ALLOCATED(module);
  module->code = code;
  result = context_status(context);  // it may have gone while we parsed
  if (result == CUDA_SUCCESS) result = populate(module);
  if (result == CUDA_SUCCESS) {
    *handle = module->object.handle;
  } else {
    object_destroy(module);
  }
  return result;
}

typedef struct {
  unsigned count;
  const CUjit_option *keys;
  void **values;
} JitOptions;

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

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues) {
  ENTER_CONTEXT();
  NOT_NULL(module);
  NOT_NULL(image);
  REQUIRE(os_memory_readable(image, 1), "image is not host memory");
  REQUIRE(numOptions == 0 || (options && optionValues && numOptions <= MAX_JIT_OPTIONS),
          "numOptions does not match the arrays");
  for (unsigned i = 0; i < numOptions; i++) {
    REQUIRE((unsigned)options[i] < CU_JIT_NUM_OPTIONS, "Unknown JIT option %d", options[i]);
  }
  uint64_t start = os_nanoseconds();
  PtxLoadProblem problem = {0};
  CUresult result = load(module, image, context, &problem);
  JitOptions given = {numOptions, options, optionValues};
  write_log(&given, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  write_log(&given, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, problem.message);
  void **wall_time = option(&given, CU_JIT_WALL_TIME);
  float milliseconds = (float)(os_nanoseconds() - start) / 1e6F;
  if (wall_time) memcpy((void *)wall_time, &milliseconds, sizeof milliseconds);
  return result;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *fatCubin) {
  return cuModuleLoadData(module, fatCubin);
}

CUresult cuModuleLoad(CUmodule *module, const char *fname) {
  ENTER_CONTEXT();
  NOT_NULL(module);
  NOT_NULL(fname);
  uint8_t *content = NULL;
  size_t size = 0;
  char reason[256] = "it is too large";
  OsFileResult read =
      os_file_read(fname, PTX_MAX_TEXT_BYTES, &content, &size, reason, sizeof reason);
  if (read != OS_FILE_READ) {
    return fail(read == OS_FILE_TOO_LARGE ? CUDA_ERROR_INVALID_IMAGE : CUDA_ERROR_FILE_NOT_FOUND,
                "Cannot read %s: %s", fname, reason);
  }
  PtxLoadProblem problem = {0};
  CUresult result = load(module, (const char *)content, context, &problem);
  free(content);
  return result;
}

CUresult cuModuleUnload(CUmodule hmod) {
  ENTER();
  TRY(context_status_if_any());
  FIND(Module, module, MODULE, hmod);
  HOLD(module);
  context_drain(module->object.context);
  object_destroy(module);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
  ENTER();
  NOT_NULL(mode);
  *mode = CU_MODULE_EAGER_LOADING;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  ENTER();
  TRY(context_status_if_any());
  NOT_NULL(hfunc);
  REQUIRE(name && *name, "name must not be NULL or empty");
  FIND(Module, module, MODULE, hmod);
  for (size_t i = 0; i < module->functions.count; i++) {
    const Function *function = module->functions.items[i];
    if (strcmp(function->kernel->name, name) != 0) continue;
    *hfunc = function->object.handle;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule mod) {
  ENTER();
  FIND(Module, module, MODULE, mod);
  NOT_NULL(count);
  *count = (unsigned)module->functions.count;
  return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned numFunctions, CUmodule mod) {
  ENTER();
  FIND(Module, module, MODULE, mod);
  NOT_NULL(functions);
  for (size_t i = 0; i < module->functions.count && i < numFunctions; i++) {
    functions[i] = ((const Function *)module->functions.items[i])->object.handle;
  }
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
  ENTER();
  TRY(context_status_if_any());
  NOT_NULL(name);
  FIND(Module, module, MODULE, hmod);
  REQUIRE(dptr || bytes, "dptr and bytes must not both be NULL");
  for (size_t i = 0; i < module->variables.count; i++) {
    const Allocation *variable = module->variables.items[i];
    if (strcmp(variable->name, name) != 0) continue;
    if (dptr) *dptr = variable->start;
    if (bytes) *bytes = variable->size;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc) {
  ENTER();
  FIND_FUNCTION(hfunc);
  NOT_NULL(hmod);
  *hmod = function->module->object.handle;
  return CUDA_SUCCESS;
}
