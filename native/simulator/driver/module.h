// Modules of parsed PTX, and their kernels.
#ifndef CU4J_SIMULATOR_MODULE_H
#define CU4J_SIMULATOR_MODULE_H

#include "context.h"

enum { LEGACY_PARAMETER_BYTES = 4096 };

// The code lives on, past an unload, while queued work or a graph holds the module.
typedef struct {
  Object object;
  PtxModule *code;
  List functions;
  List variables;  // held allocations, in the code's order
  bool of_library;
} Module;

// The attributes that a program can set.
typedef struct {
  int max_dynamic_shared_bytes;
  int carveout;
} FunctionSettings;

typedef struct {
  Object object;
  Module *module;  // not held: unloading destroys its functions
  const PtxKernel *kernel;
  FunctionSettings settings;
  uint32_t own_settings;  // a bit for each attribute set here, which its library kernel's yields to
  CUkernel library_kernel;  // may be NULL

  // What the legacy launch calls have set.
  unsigned block[3];
  unsigned shared_bytes;
  size_t parameter_bytes;
  uint8_t *parameters;
} Function;

typedef struct {
  unsigned count;
  const CUjit_option *keys;
  void **values;
} JitOptions;

extern const Class MODULE;
extern const Class FUNCTION;

// The caller frees the image, which ends with a NUL.
CUresult image_read(const char *path, char **image);
// Gives up the lock meanwhile, and fills the options' outputs.
CUresult image_parse(const char *image, const JitOptions *options, PtxModule **code);

// Takes over the code, on failure too.
CUresult module_create(PtxModule *code, Context *context, Module **module);
// Waits for the work queued so far.
void module_unload(Module *module);
CUresult module_variable(const Module *module, const char *name, bool only_managed,
                         CUdeviceptr *dptr, size_t *bytes);

// Changes a library kernel's handle to its function's in `context`, or else in the current one.
// Leaves any other handle as it is.
CUresult library_resolve(CUfunction *handle, Context *context);

FunctionSettings settings_initial(const PtxKernel *kernel);
CUresult settings_get(const FunctionSettings *settings, const PtxModule *code,
                      const PtxKernel *kernel, CUfunction_attribute attribute, int *value);
CUresult settings_set(FunctionSettings *settings, const PtxKernel *kernel,
                      CUfunction_attribute attribute, int value);
CUresult describe_parameter(const PtxKernel *kernel, size_t index, size_t *offset, size_t *size);

#define FIND_FUNCTION(handle)                 \
  FIND(Function, function, FUNCTION, handle); \
  TRY(context_status(function->object.context))

// How many blocks a multiprocessor would hold at once.
int function_occupancy(const Function *function, int block_size, size_t dynamic_shared_bytes);

#endif
