#include "questions.h"

static const char MANAGED[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    ".visible .global .attribute(.managed) .align 4 .u32 shared_count = 5;\n"
    ".visible .entry nothing() { ret; }\n";

static CUresult load(CUlibrary *library, const char *image) {
  return cuLibraryLoadData(library, image, NULL, NULL, 0, NULL, NULL, 0);
}

static void ask_about_kernel(CUlibrary library, CUkernel kernel) {
  const CUfunction_attribute dynamic = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  CUlibrary owner;
  CUfunction function;
  const char *name;
  size_t offset;
  size_t size;
  int value;
  ASK(cuKernelGetLibrary(&owner, kernel));
  ASK(owner == library);
  ASK(cuKernelGetName(&name, kernel));
  ASK(strcmp(name, "add"));
  ASK(cuKernelGetName(&name, NULL));
  ASK(cuKernelGetParamInfo(kernel, 1, &offset, &size));
  ASK(offset * 100 + size);
  ASK(cuKernelGetParamInfo(kernel, 2, &offset, &size));
  ASK(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0));
  ASK(value);
  ASK(cuKernelGetAttribute(&value, dynamic, kernel, 99));
  ASK(cuKernelGetAttribute(&value, (CUfunction_attribute)99, kernel, 0));
  ASK(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_NUM_REGS, 8, kernel, 0));
  ASK(cuKernelSetAttribute(dynamic, 1 << 20, kernel, 0));
  ASK(cuKernelSetAttribute(dynamic, 50000, kernel, 0));
  ASK(cuKernelSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_L1, 0));
  ASK(cuKernelSetCacheConfig(kernel, (CUfunc_cache)9, 0));
  ASK(cuKernelGetFunction(&function, NULL));
  ASK(cuKernelGetFunction(&function, kernel));
  ASK((cuFuncGetAttribute(&value, dynamic, function), value));
  ASK(cuFuncSetAttribute(function, dynamic, 60000));
  ASK(cuKernelSetAttribute(dynamic, 55000, kernel, 0));
  ASK((cuKernelGetAttribute(&value, dynamic, kernel, 0), value));
  ASK((cuFuncGetAttribute(&value, dynamic, function), value));
  ASK(cuFuncGetAttribute(&value, dynamic, (CUfunction)kernel));
  ASK(cuFuncGetName(&name, (CUfunction)kernel));
  ASK(cuFuncGetParamInfo((CUfunction)kernel, 0, &offset, &size));
  ASK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, (CUfunction)kernel, 64, 0));
}

static void ask_about_kernel_nodes(CUkernel kernel, CUdeviceptr memory) {
  CUgraph graph;
  CUgraphNode node;
  CUgraphExec executable;
  int amount = 100;
  CUDA_KERNEL_NODE_PARAMS launch = {NULL, 1,      1,   1, 1, 1, 1, 0, (void *[]){&memory, &amount},
                                    NULL, kernel, NULL};
  OK(cuGraphCreate(&graph, 0));
  ASK(cuGraphAddKernelNode(&node, graph, NULL, 0, &launch));
  ASK(cuGraphKernelNodeGetParams(node, &launch));
  ASK(launch.func != NULL);
  ASK(launch.kern == kernel);
  ASK(cuGraphInstantiate(&executable, graph, 0));
  ASK(cuGraphLaunch(executable, NULL));
  ASK(read_int(memory));
}

void ask_about_libraries(void) {
  CUlibrary library;
  CUkernel kernel;
  CUkernel kernels[4];
  CUmodule module;
  CUfunction function;
  CUdeviceptr counter;
  CUdeviceptr other;
  CUcontext first;
  unsigned count;
  size_t size;
  ASK(load(&library, NULL));
  ASK(cuLibraryLoadFromFile(&library, "/no/such.ptx", NULL, NULL, 0, NULL, NULL, 0));
  ASK(cuLibraryUnload(NULL));
  ASK(cuLibraryGetKernel(&kernel, NULL, "add"));
  OK(cuCtxPopCurrent(&first));
  ASK(load(&library, KERNELS));
  ASK(cuLibraryGetKernel(&kernel, library, "absent"));
  ASK(cuLibraryGetKernel(&kernel, library, "add"));
  ASK(cuLibraryGetKernelCount(&count, library));
  ASK(count);
  ASK(cuLibraryEnumerateKernels(kernels, 4, library));
  ASK(cuLibraryGetModule(&module, library));
  ASK(cuKernelGetFunction(&function, kernel));
  ASK(cuLibraryGetGlobal(&counter, &size, library, "counter"));
  OK(cuCtxPushCurrent(first));
  ASK(cuLibraryGetGlobal(&counter, &size, library, "absent"));
  ASK(cuLibraryGetGlobal(NULL, NULL, library, "counter"));
  ASK(cuLibraryGetGlobal(&counter, &size, library, "counter"));
  ASK(cuLibraryGetManaged(&other, &size, library, "counter"));
  ASK(launch_add((CUfunction)kernel, counter, 3, NULL));
  ASK(read_int(counter));
  ASK(cuLibraryGetModule(&module, library));
  ASK(cuModuleUnload(module));
  ask_about_kernel(library, kernel);
  ask_about_kernel_nodes(kernel, counter);
  CUcontext second = new_context(0);
  ASK(cuLibraryGetGlobal(&other, NULL, library, "counter"));
  ASK(read_int(other));
  OK(cuCtxDestroy(second));
  ASK(launch_add((CUfunction)kernel, counter, 3, NULL));
  ASK(read_int(counter));
  ASK(cuLibraryUnload(library));
  ASK(load(&library, MANAGED));
  ASK(cuLibraryGetManaged(&other, &size, library, "shared_count"));
  ASK(read_int(other));
}
