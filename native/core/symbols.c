#include "symbols.h"

#include <stdio.h>
#include <string.h>

#include "os.h"

typedef struct {
  const char *title;
  const char *witness;  // An export that shows the file to be this library.
  int missing_code;
} LibraryInfo;

enum { CUBLAS_NOT_INITIALIZED = 1 };

static const LibraryInfo libraries[LIBRARY_COUNT] = {
    {"a CUDA driver of version 12.0 or later", "cuGetProcAddress_v2", CUDA_ERROR_NO_DEVICE},
    {"NVRTC", "nvrtcVersion", NVRTC_ERROR_INTERNAL_ERROR},
    {"cuBLAS", "cublasCreate_v2", CUBLAS_NOT_INITIALIZED},
};

_Atomic(Symbol) symbol_cache[FUNCTION_COUNT];
static _Atomic(void *) opened[LIBRARY_COUNT];
static _Atomic(char *) missing_reasons[LIBRARY_COUNT];

bool symbols_open(Library library, const char *path, char *problem, size_t problem_size) {
  void *file = os_library_open(path, problem, problem_size);
  if (!file) return false;
  if (!os_library_symbol(file, libraries[library].witness)) {
    (void)snprintf(problem, problem_size, "%s is not %s: it lacks %s", path,
                   libraries[library].title, libraries[library].witness);
    return false;
  }
  void *none = NULL;
  atomic_compare_exchange_strong(&opened[library], &none, file);
  return true;
}

void symbols_set_missing(Library library, const char *reason) {
  // An earlier reason may be in another thread's hands, so it is never freed.
  atomic_store(&missing_reasons[library], text_duplicate(reason));
}

void *symbols_export(Library library, const char *name) {
  void *file = atomic_load(&opened[library]);
  return file ? os_library_symbol(file, name) : NULL;
}

int symbol_missing(void) { return CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER; }

static CUresult ask_driver(const char *name, int version, void **address) {
  Symbol_cuGetProcAddress ask =
      (Symbol_cuGetProcAddress)symbols_export(LIBRARY_DRIVER, libraries[LIBRARY_DRIVER].witness);
  return ask(name, address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
}

static int driver_version(void) {
  int version = 0;
  if (DRIVER(cuDriverGetVersion)(&version) != CUDA_SUCCESS) return 0;
  return version;
}

Symbol symbol_resolve(FunctionId function) {
  const FunctionInfo *info = &function_table[function];
  if (!atomic_load(&opened[info->library])) return (Symbol)symbol_missing;
  void *address = NULL;
  if (info->library != LIBRARY_DRIVER) {
    address = symbols_export(info->library, info->name);
  } else if (function == FN_cuDriverGetVersion || info->version <= driver_version()) {
    // Asked for a version newer than itself, a driver may answer with an older signature.
    if (ask_driver(info->name, info->version, &address) != CUDA_SUCCESS) address = NULL;
  }
  Symbol symbol = address ? (Symbol)address : (Symbol)symbol_missing;
  atomic_store_explicit(&symbol_cache[function], symbol, memory_order_release);
  return symbol;
}

int symbol_explain_missing(FunctionId function, Text *text) {
  const FunctionInfo *info = &function_table[function];
  const LibraryInfo *library = &libraries[info->library];
  if (!atomic_load(&opened[info->library])) {
    const char *reason = atomic_load(&missing_reasons[info->library]);
    text_line(text, "%s", reason ? reason : "The library has not been opened.");
    return library->missing_code;
  }
  if (info->library != LIBRARY_DRIVER) {
    text_line(text, "This version of %s has no %s. Install a newer one.", library->title,
              info->name);
    return library->missing_code;
  }
  void *address = NULL;
  if (ask_driver("cuInit", 2000, &address) == CUDA_ERROR_STUB_LIBRARY) {
    text_line(text, "The CUDA library that was found is the toolkit's stub, not a driver.");
    return CUDA_ERROR_STUB_LIBRARY;
  }
  int version = driver_version();
  if (version >= info->version) {
    text_line(text, "The driver (CUDA %d.%d) does not have %s in the form of CUDA %d.%d.",
              version / 1000, version % 1000 / 10, info->name, info->version / 1000,
              info->version % 1000 / 10);
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  text_line(text, "%s needs a driver for CUDA %d.%d or later, and this one is for %d.%d.",
            info->name, info->version / 1000, info->version % 1000 / 10, version / 1000,
            version % 1000 / 10);
  return CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
}
