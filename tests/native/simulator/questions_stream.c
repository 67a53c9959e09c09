#include "questions.h"

static void allocate_in_callback(void *result) {
  CUdeviceptr memory;
  *(CUresult *)result = cuMemAlloc(&memory, 4);
}

static void note_status(CUstream stream, CUresult status, void *result) {
  (void)stream;
  atomic_store((atomic_int *)result, (int)status);
}

void ask_about_streams(void) {
  CUstream stream;
  CUevent start = new_event(0);
  CUevent end = new_event(0);
  CUevent untimed = new_event(CU_EVENT_DISABLE_TIMING);
  float milliseconds;
  int priority;
  ASK(cuStreamCreate(&stream, 2));
  ASK(cuStreamCreateWithPriority(&stream, 0, 7));
  ASK(cuStreamGetPriority(stream, &priority));
  ASK(priority);
  ASK(cuStreamDestroy(NULL));
  ASK(cuStreamDestroy(CU_STREAM_PER_THREAD));
  ASK(cuEventCreate(&start, 0x100));
  ASK(cuEventCreate(&start, CU_EVENT_INTERPROCESS));
  ASK(cuEventRecord(NULL, stream));
  ASK(cuEventDestroy(NULL));
  ASK(cuEventRecordWithFlags(start, stream, CU_EVENT_RECORD_EXTERNAL));
  ASK(cuStreamWaitEvent(stream, start, CU_EVENT_WAIT_EXTERNAL));
  ASK(cuStreamWaitEvent(stream, start, 4));
  ASK(cuStreamWaitEvent(stream, NULL, 0));
  ASK(cuEventQuery(end));
  ASK(cuEventSynchronize(end));
  ASK(cuEventElapsedTime(&milliseconds, start, end));
  ASK(cuLaunchHostFunc(stream, NULL, NULL));
  ASK(cuStreamAddCallback(stream, note_status, NULL, 1));
  CUstream blocking = new_stream(0);
  CUstream independent = new_stream(CU_STREAM_NON_BLOCKING);
  atomic_int gate = 0;
  OK(cuEventRecord(start, stream));
  OK(cuLaunchHostFunc(stream, wait_for_flag, &gate));
  OK(cuEventRecord(end, stream));
  OK(cuEventRecord(untimed, stream));
  ASK(cuStreamQuery(stream));
  ASK(cuStreamQuery(NULL));
  ASK(cuStreamQuery(blocking));
  ASK(cuStreamQuery(CU_STREAM_PER_THREAD));
  ASK(cuEventQuery(end));
  ASK(cuEventElapsedTime(&milliseconds, start, end));
  ASK(cuEventElapsedTime(&milliseconds, start, untimed));
  ASK(cuStreamWaitEvent(independent, end, 0));
  ASK(cuStreamQuery(independent));
  ASK(cuStreamDestroy(stream));
  atomic_store(&gate, 1);
  ASK(cuEventSynchronize(end));
  ASK(cuEventElapsedTime(&milliseconds, start, end));
  CUresult inside = CUDA_SUCCESS;
  OK(cuLaunchHostFunc(blocking, allocate_in_callback, &inside));
  OK(cuStreamSynchronize(blocking));
  ASK(inside);
}

static CUresult launch(CUfunction function, unsigned grid_y, unsigned block_x, unsigned block_z,
                       unsigned shared) {
  return cuLaunchKernel(function, 1, grid_y, 1, block_x, 1, block_z, shared, NULL, NULL, NULL);
}

static CUresult launch_packed(CUfunction add, CUdeviceptr memory, size_t size) {
  uint64_t buffer[8] = {memory, 1};
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra);
}

static void ask_about_launches(CUfunction add, CUfunction nothing, CUfunction narrow) {
  CUdeviceptr memory = new_memory(64);
  ASK(launch(NULL, 1, 1, 1, 0));
  ASK(launch(nothing, 0, 1, 1, 0));
  ASK(launch(nothing, 65536, 1, 1, 0));
  ASK(launch(nothing, 1, 2048, 1, 0));
  ASK(launch(nothing, 1, 1, 65, 0));
  ASK(launch(nothing, 1, 1024, 2, 0));
  ASK(launch(narrow, 1, 128, 1, 0));
  ASK(launch(nothing, 1, 1, 1, 49153));
  ASK(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
  ASK(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 16));
  ASK(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
  ASK(launch(nothing, 1, 1, 1, 49153));
  ASK(launch(add, 1, 1, 1, 0));
  ASK(launch_packed(add, memory, 12));
  ASK(launch_packed(add, memory, 16));
  ASK(launch_packed(add, memory, 64));
  ASK(launch_packed(add, memory, 0));
  ASK(cuLaunchCooperativeKernel(nothing, 1 << 20, 1, 1, 1024, 1, 1, 0, NULL, NULL));
  ASK(cuLaunchGrid(nothing, 1, 1));
  ASK(cuFuncSetBlockShape(add, 2048, 1, 1));
  ASK(cuFuncSetBlockShape(add, 0, 1, 1));
  ASK(cuFuncSetBlockShape(add, 1, 1, 1));

  ASK(cuParamSetv(add, 0, &memory, 8));
  ASK(cuParamSeti(add, 8, 100));
  ASK((cuParamSetSize(add, 12), cuLaunchGrid(add, 1, 1)));
  ASK((cuParamSetSize(add, 16), cuLaunchGrid(add, 1, 1)));
  ASK(read_int(memory));
  ASK(launch_packed(add, memory, 8));
  ASK((cuParamSetSize(add, 8), cuLaunchGrid(add, 1, 1)));
  int blocks;
  ASK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 0, 0));
  ASK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 2048, 0));
  ASK(blocks);
  ASK(cuParamSetSize(add, 65536));
}

void ask_about_modules(void) {
  CUmodule module;
  CUfunction function;
  CUfunction functions[4];
  CUdeviceptr global;
  size_t offset;
  size_t size;
  ASK(cuModuleLoad(&module, "/no/such/file.ptx"));
  ASK(cuModuleLoadData(&module, NULL));
  ASK(cuModuleLoadData(&module, ""));
  ASK(cuModuleLoadData(&module, "int main() { return 0; }"));
  ASK(cuModuleLoadData(&module, ".version 7.0\n.target sm_80\n.address_size 64\nnonsense"));
  ASK(cuModuleLoadData(&module, ".version 99.0\n.target sm_80\n.address_size 64\n"));
  ASK(cuModuleLoadDataEx(&module, KERNELS, 1, (CUjit_option[]){999}, (void *[]){NULL}));
  ASK(cuModuleLoadData(&module, KERNELS));
  ASK(cuModuleGetFunction(&function, module, "absent"));
  ASK(cuModuleGetFunction(&function, module, ""));
  ASK(cuModuleGetFunction(&function, NULL, "add"));
  ASK(cuModuleGetFunction(&function, module, "add"));
  ASK(cuModuleEnumerateFunctions(functions, 1, module));
  ASK(cuModuleEnumerateFunctions(functions, 4, module));
  ASK(cuModuleGetGlobal(&global, &size, module, "absent"));
  ASK(cuModuleGetGlobal(NULL, NULL, module, "counter"));
  ASK(cuModuleGetGlobal(&global, &size, module, "counter"));
  ASK(read_int(global));
  ASK(cuMemFree(global));
  ASK(cuFuncGetParamInfo(function, 1, &offset, &size));
  ASK(offset * 100 + size);
  ASK(cuFuncGetParamInfo(function, 2, &offset, &size));
  ASK(cuModuleUnload(NULL));
  ask_about_launches(function, new_kernel("nothing"), new_kernel("narrow"));
}

void ask_about_faults(void) {
  CUcontext context;
  CUdevice device;
  CUdeviceptr memory = new_memory(4);
  CUstream stream = new_stream(0);
  CUevent event = new_event(0);
  CUfunction add = new_kernel("add");
  atomic_int gate = 0;
  atomic_int calls = 0;
  atomic_int status = -1;
  unsigned long long id;
  unsigned flags;
  OK(cuLaunchHostFunc(stream, wait_for_flag, &gate));
  ASK(launch_add(add, 16, 1, stream));
  ASK(cuLaunchHostFunc(stream, count_up, &calls));
  ASK(cuStreamAddCallback(stream, note_status, &status, 0));
  atomic_store(&gate, 1);
  ASK(cuStreamSynchronize(stream));
  ASK(cuCtxSynchronize());
  ASK(launch_add(add, memory, 1, stream));
  ASK(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
  ASK(cuMemFree(memory));
  ASK(cuMemAlloc(&memory, 4));
  ASK(cuEventQuery(event));
  ASK(cuEventDestroy(event));
  ASK(cuStreamDestroy(stream));
  ASK(cuCtxGetDevice(&device));
  ASK(cuCtxGetFlags(&flags));
  ASK(cuCtxGetId(NULL, &id));
  ASK(cuCtxGetCurrent(&context));
  ASK(cuCtxPushCurrent(context));
  ASK(cuCtxPopCurrent(NULL));
  ASK(cuCtxDestroy(context));
  ASK(atomic_load(&calls));
  ASK(atomic_load(&status));
}
