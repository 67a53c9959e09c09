// What the simulator's driver tests share. Everything here also runs on a real driver.
#ifndef CU4J_TESTS_SIMULATOR_FIXTURE_H
#define CU4J_TESTS_SIMULATOR_FIXTURE_H

#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "check.h"
#include "os.h"

#define OK(call) CHECK_EQUAL(CUDA_SUCCESS, call)

// add(p, n) is p[threadIdx.x] += n.
static const char KERNELS[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    ".visible .global .align 4 .u32 counter = 7;\n"
    ".visible .const .align 4 .b8 table[16];\n"
    ".visible .entry add(.param .u64 p, .param .u32 n) {\n"
    "  .reg .b32 %r<4>; .reg .b64 %rd<3>;\n"
    "  ld.param.u64 %rd1, [p]; ld.param.u32 %r1, [n]; mov.u32 %r2, %tid.x;\n"
    "  mul.wide.u32 %rd2, %r2, 4; add.s64 %rd1, %rd1, %rd2;\n"
    "  ld.global.u32 %r3, [%rd1]; add.s32 %r3, %r3, %r1; st.global.u32 [%rd1], %r3;\n"
    "  ret;\n}\n"
    ".visible .entry nothing() { ret; }\n"
    ".visible .entry narrow() .maxntid 64, 1, 1 { ret; }\n";

static inline CUcontext new_context(CUdevice device) {
  CUcontext context;
  OK(cuCtxCreate(&context, NULL, 0, device));
  return context;
}

static inline CUstream new_stream(unsigned flags) {
  CUstream stream;
  OK(cuStreamCreate(&stream, flags));
  return stream;
}

static inline CUevent new_event(unsigned flags) {
  CUevent event;
  OK(cuEventCreate(&event, flags));
  return event;
}

static inline CUdeviceptr new_memory(size_t bytes) {
  CUdeviceptr memory;
  OK(cuMemAlloc(&memory, bytes));
  OK(cuMemsetD8(memory, 0, bytes));
  OK(cuStreamSynchronize(NULL));
  return memory;
}

static inline CUfunction new_kernel(const char *name) {
  CUmodule module;
  CUfunction function;
  OK(cuModuleLoadData(&module, KERNELS));
  OK(cuModuleGetFunction(&function, module, name));
  return function;
}

static inline CUresult launch_add(CUfunction add, CUdeviceptr memory, int amount, CUstream stream) {
  return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&memory, &amount}, NULL);
}

static inline int read_int(CUdeviceptr memory) {
  int value;
  OK(cuMemcpyDtoH(&value, memory, sizeof value));
  return value;
}

static inline void *as_pointer(uint64_t address) {
  return (void *)(uintptr_t)address;  // NOLINT(performance-no-int-to-ptr)
}

// As a host function, this holds its stream until the atomic_int is not 0.
static inline void wait_for_flag(void *flag) {
  while (!atomic_load((atomic_int *)flag)) os_sleep_microseconds(100);
}

static inline void count_up(void *counter) { atomic_fetch_add((atomic_int *)counter, 1); }

#endif
