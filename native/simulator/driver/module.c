#include "module.h"

#include "memory.h"

enum { PAGE_BYTES = 4096 };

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

const Class MODULE = {"module", CUDA_ERROR_INVALID_HANDLE, close_module, dispose_module};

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
  function->settings = settings_initial(kernel);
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

CUresult module_create(PtxModule *code, Context *context, Module **module) {
  Module *made = object_publish(&MODULE, sizeof *made, context);
  if (!made) ptx_free(code);
  ALLOCATED(made);
  made->code = code;
  CUresult result = context_status(context);  // it may have gone while the code was parsed
  if (result == CUDA_SUCCESS) result = populate(made);
  if (result == CUDA_SUCCESS) {
    *module = made;
  } else {
    object_destroy(made);
  }
  return result;
}

static CUresult load(CUmodule *handle, const char *image, const JitOptions *options,
                     Context *context) {
  REQUIRE(handle, "module must not be NULL");
  PtxModule *code = NULL;
  TRY(image_parse(image, options, &code));
  Module *module = NULL;
  TRY(module_create(code, context, &module));
  *handle = module->object.handle;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues) {
  ENTER_CONTEXT();
  return load(module, image, &(JitOptions){numOptions, options, optionValues}, context);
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
  char *image = NULL;
  TRY(image_read(fname, &image));
  CUresult result = load(module, image, &(JitOptions){0}, context);
  free(image);
  return result;
}

void module_unload(Module *module) {
  HOLD(module);
  context_drain(module->object.context);
  object_destroy(module);
}

CUresult cuModuleUnload(CUmodule hmod) {
  ENTER();
  TRY(context_status_if_any());
  FIND(Module, module, MODULE, hmod);
  if (module->of_library) return fail(CUDA_ERROR_NOT_PERMITTED, "The module is a library's");
  module_unload(module);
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

CUresult module_variable(const Module *module, const char *name, bool only_managed,
                         CUdeviceptr *dptr, size_t *bytes) {
  NOT_NULL(name);
  REQUIRE(dptr || bytes, "dptr and bytes must not both be NULL");
  for (size_t i = 0; i < module->variables.count; i++) {
    const Allocation *variable = module->variables.items[i];
    if (strcmp(variable->name, name) != 0 || (only_managed && !variable->managed)) continue;
    if (dptr) *dptr = variable->start;
    if (bytes) *bytes = variable->size;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
  ENTER();
  TRY(context_status_if_any());
  NOT_NULL(name);
  FIND(Module, module, MODULE, hmod);
  return module_variable(module, name, false, dptr, bytes);
}

CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc) {
  ENTER();
  FIND_FUNCTION(hfunc);
  NOT_NULL(hmod);
  *hmod = function->module->object.handle;
  return CUDA_SUCCESS;
}
