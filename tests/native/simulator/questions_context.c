#include "questions.h"

void ask_about_start(void) {
  int value;
  char text[64];
  const char *name;
  void *function;
  CUdevice device;
  CUcontext context;
  CUevent event;
  CUdriverProcAddressQueryResult status;
  ASK(cuDeviceGetCount(&value));
  ASK(cuCtxGetCurrent(&context));
  ASK(cuEventCreate(&event, 0));
  ASK(cuDriverGetVersion(&value));
  ASK(cuGetErrorName(CUDA_ERROR_NOT_READY, &name));
  ASK(cuGetErrorName((CUresult)12345, &name));
  ASK(cuGetProcAddress("noSuchThing", &function, 12000, 0, &status));
  ASK(status);
  ASK(cuGetProcAddress("cuInit", &function, 99000, 0, &status));
  ASK(cuInit(1));
  ASK(cuInit(0));
  ASK(cuDeviceGet(&device, -1));
  ASK(cuDeviceGet(&device, 99));
  ASK(cuDeviceGet(NULL, 0));

  ASK(cuDeviceGetName(text, 4, 0));
  ASK(cuDeviceGetAttribute(&value, (CUdevice_attribute)0, 0));
  ASK(cuDeviceGetAttribute(&value, (CUdevice_attribute)9999, 0));
  ASK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
  ASK(cuDeviceGetPCIBusId(text, 4, 0));
  ASK(cuDeviceGetByPCIBusId(&device, "nonsense"));
  ASK(cuDeviceGetByPCIBusId(&device, "7777:77:00.0"));
  ASK(cuDeviceCanAccessPeer(&value, 0, 0));
  ASK(cuDeviceGetP2PAttribute(&value, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0));
  ASK(cuCtxCreate(&context, NULL, 0x1000, 0));
  ASK(cuCtxCreate(&context, NULL, 3, 0));
  ASK(cuCtxCreate(&context, NULL, 0, 99));
  ASK(cuCtxPopCurrent(&context));
  ASK(cuCtxPushCurrent(NULL));
  ASK(cuCtxSetCurrent(NULL));
  ASK(cuCtxDestroy(NULL));
}

static int primary_state(void) {
  unsigned flags;
  int active;
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return (int)flags * 10 + active;
}

void ask_about_primary_contexts(void) {
  CUcontext first;
  CUcontext second;
  CUdeviceptr memory;
  CUdevice device;
  unsigned flags;
  OK(cuInit(0));
  ASK(primary_state());
  ASK(cuDevicePrimaryCtxRelease(0));
  ASK(cuDevicePrimaryCtxReset(0));
  ASK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST));
  ASK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  ASK(cuDevicePrimaryCtxRetain(&first, 0));
  ASK(primary_state());
  ASK(cuCtxSetCurrent(first));
  ASK(cuCtxGetFlags(&flags));
  ASK(flags);
  ASK(cuCtxDestroy(first));
  ASK(cuDevicePrimaryCtxReset(0));
  ASK(primary_state());
  ASK(cuMemAlloc(&memory, 4));
  ASK(cuCtxGetDevice(&device));
  ASK(cuCtxGetCurrent(&second));
  ASK(first == second);
  ASK(cuCtxSetCurrent(first));
  ASK(cuCtxGetApiVersion(first, &flags));
  ASK(cuDevicePrimaryCtxRetain(&second, 0));
  ASK(first == second);
  ASK(cuMemAlloc(&memory, 4));
  ASK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN));
  ASK(cuDevicePrimaryCtxRelease(0));
  ASK(primary_state());
  ASK(cuDevicePrimaryCtxRelease(0));
  ASK(primary_state());
  ASK(cuMemAlloc(&memory, 4));
  ASK(cuDevicePrimaryCtxRelease(0));
}

void ask_about_contexts(void) {
  CUcontext first;
  CUcontext found;
  size_t limit;
  unsigned value;
  OK(cuCtxGetCurrent(&first));
  ASK(cuCtxGetFlags(&value));
  ASK(value);
  ASK(cuCtxGetApiVersion(NULL, &value));
  ASK(value);
  ASK(cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE));
  ASK(limit);
  ASK(cuCtxGetLimit(&limit, (CUlimit)99));
  ASK(cuCtxSetLimit((CUlimit)99, 1));
  ASK(cuCtxSetCacheConfig((CUfunc_cache)9));
  CUfunction add = new_kernel("add");
  CUdeviceptr memory = new_memory(64);
  CUstream stream = new_stream(0);
  CUevent event = new_event(0);
  CUcontext second = new_context(0);
  ASK(cuCtxEnablePeerAccess(first, 0));
  ASK(cuCtxDisablePeerAccess(first));
  ASK(cuEventRecord(event, NULL));
  ASK(cuEventRecord(event, stream));
  ASK(cuStreamWaitEvent(NULL, event, 0));
  ASK(launch_add(add, memory, 1, NULL));
  ASK(launch_add(add, memory, 1, stream));
  OK(cuStreamSynchronize(stream));
  ASK(cuMemcpyDtoH(&value, memory, 4));
  ASK(cuMemsetD8(memory, 0, 4));
  OK(cuStreamSynchronize(NULL));
  ASK(cuMemcpyHtoDAsync(memory, &value, 4, stream));
  ASK(cuMemFree(memory));
  ASK(cuCtxDetach(first));
  ASK(cuCtxAttach(&found, 0));
  ASK(cuCtxDetach(second));
  ASK(cuCtxSynchronize());
  ASK(cuCtxDestroy(first));
  ASK(cuCtxDetach(second));
  ASK(cuCtxGetCurrent(&found));
  ASK(found == first);
  ASK(cuMemAlloc(&memory, 4));
  ASK(cuCtxSynchronize());
  ASK(cuCtxPopCurrent(&found));
}

void ask_without_context(void) {
  CUfunction add = new_kernel("add");
  CUdeviceptr memory = new_memory(64);
  CUstream stream = new_stream(0);
  CUevent event = new_event(0);
  CUmodule module;
  CUgraph graph;
  CUdevice device;
  CUdeviceptr other;
  CUfunction function;
  int value = 0;
  void *pinned;
  OK(cuFuncGetModule(&module, add));
  OK(cuMemAllocHost(&pinned, 64));
  OK(cuCtxSetCurrent(NULL));
  ASK(cuCtxGetDevice(&device));
  ASK(cuCtxSynchronize());
  ASK(cuMemAlloc(&other, 4));
  ASK(cuMemcpyDtoH(&value, memory, 4));
  ASK(cuMemcpyHtoDAsync(memory, &value, 4, stream));
  ASK(cuMemsetD8Async(memory, 0, 4, stream));
  ASK(cuMemAllocAsync(&other, 4, stream));
  ASK(cuMemGetAddressRange(&other, NULL, memory));
  ASK(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
  ASK(launch_add(add, memory, 1, stream));
  ASK(launch_add(add, memory, 1, NULL));
  ASK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, add));
  ASK(cuModuleGetFunction(&function, module, "add"));
  ASK(cuModuleGetGlobal(&other, NULL, module, "counter"));
  ASK(cuEventRecord(event, stream));
  ASK(cuEventRecord(event, NULL));
  ASK(cuEventSynchronize(event));
  ASK(cuStreamSynchronize(stream));
  ASK(cuStreamSynchronize(NULL));
  ASK(cuGraphCreate(&graph, 0));
  ASK(cuEventDestroy(event));
  ASK(cuStreamDestroy(stream));
  ASK(cuMemFree(0));
  ASK(cuMemFree(memory));
  ASK(cuMemFreeHost(pinned));
  ASK(cuModuleUnload(module));
}
