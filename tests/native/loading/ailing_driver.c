// A CUDA 12.0 driver with next to no functions. Its cuInit returns the code in $CU4J_TEST_INIT, or
// without that reserves as much address space as the real one does.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static CUresult chosen_result(void) {
  const char *code = getenv("CU4J_TEST_INIT");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return code ? (CUresult)strtol(code, NULL, 10) : CUDA_SUCCESS;
}

CUresult cuInit(unsigned int Flags) {  // NOLINT(readability-identifier-naming): as in cuda.h
  static void *space;
  (void)Flags;
  if (chosen_result() != CUDA_SUCCESS) return chosen_result();
  if (!space) space = mmap(NULL, (size_t)13 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return space == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

static CUresult get_version(int *version) {
  *version = 12000;
  return CUDA_SUCCESS;
}

static CUresult get_count(int *count) {
  *count = 1;
  return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CUresult cuGetProcAddress(const char *symbol, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status) {
  (void)version;
  (void)flags;
  // The Toolkit's stub gives the same answer to every call.
  if (chosen_result() == CUDA_ERROR_STUB_LIBRARY) return CUDA_ERROR_STUB_LIBRARY;
  *function = NULL;
  if (strcmp(symbol, "cuInit") == 0) *function = (void *)cuInit;
  if (strcmp(symbol, "cuDriverGetVersion") == 0) *function = (void *)get_version;
  if (strcmp(symbol, "cuDeviceGetCount") == 0) *function = (void *)get_count;
  if (status) {
    *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return CUDA_SUCCESS;
}
