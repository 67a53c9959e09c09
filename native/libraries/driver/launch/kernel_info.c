#include "kernel_info.h"

#include <stdlib.h>
#include <string.h>

#include "driver_log.h"

enum { MOST_PARAMETERS = 32768 };

void kernel_named(Handle kernel, const char *name) {
  if (kernel && !handle_payload(kernel, PAYLOAD_NAME))
    handle_attach(kernel, PAYLOAD_NAME, text_duplicate(name));
}

const char *kernel_name(uint64_t address, Handle handle, bool is_kernel) {
  const char *name = handle_payload(handle, PAYLOAD_NAME);
  // A library's function has the name of its kernel, which drivers before CUDA 12.3 cannot tell.
  if (!name && handle_kind(handle_owner(handle), KIND_CUmodule) == KIND_CUkernel) {
    name = handle_payload(handle_owner(handle), PAYLOAD_NAME);
    if (name) kernel_named(handle, name);
  }
  if (name) return name;
  CUresult result = is_kernel ? DRIVER(cuKernelGetName)(&name, (CUkernel)address)
                              : DRIVER(cuFuncGetName)(&name, (CUfunction)address);
  if (result != CUDA_SUCCESS || !name) return "the kernel";
  kernel_named(handle, name);
  return name;
}

// The summary is with the module or library at the top of the chain of owners.
const ImageSummary *kernel_summary(Handle handle) {
  while (handle_owner(handle)) handle = handle_owner(handle);
  Kind kind = handle_kind(handle, KIND_CUfunction);
  return kind == KIND_CUmodule || kind == KIND_CUlibrary ? handle_payload(handle, PAYLOAD_DETAILS)
                                                         : NULL;
}

static CUresult ask(uint64_t address, bool is_kernel, uint32_t index, ImageParameter *parameter) {
  size_t offset = 0;
  size_t size = 0;
  CUresult result = is_kernel
                        ? DRIVER(cuKernelGetParamInfo)((CUkernel)address, index, &offset, &size)
                        : DRIVER(cuFuncGetParamInfo)((CUfunction)address, index, &offset, &size);
  if (result == CUDA_SUCCESS) {
    parameter->offset = (uint32_t)offset;
    parameter->size = (uint32_t)size;
  }
  return result;
}

static bool count_parameters(Call *call, uint64_t address, bool is_kernel, uint32_t *count) {
  size_t told = 0;
  if ((is_kernel ? DRIVER(cuKernelGetParamCount)((CUkernel)address, &told)
                 : DRIVER(cuFuncGetParamCount)((CUfunction)address, &told)) == CUDA_SUCCESS) {
    *count = (uint32_t)told;
    return true;
  }
  // Before CUDA 13.2 there is only the failure after the last, which compute-sanitizer reports.
  ImageParameter ignored;
  CUresult result = CUDA_SUCCESS;
  for (*count = 0; *count < MOST_PARAMETERS; ++*count) {
    result = ask(address, is_kernel, *count, &ignored);
    if (result != CUDA_SUCCESS) break;
  }
  driver_log_skip(call->thread);
  return result == CUDA_ERROR_INVALID_VALUE;
}

KernelInfo *kernel_info(Call *call, uint64_t address, Handle handle, bool is_kernel) {
  KernelInfo *info = handle_payload(handle, PAYLOAD_DETAILS);
  if (info || !address) return info;
  const ImageKernel *listed =
      image_summary_find(kernel_summary(handle), kernel_name(address, handle, is_kernel));
  uint32_t count = listed ? listed->parameter_count : 0;
  if (!listed && !count_parameters(call, address, is_kernel, &count)) return NULL;
  size_t size = sizeof *info + count * sizeof(ImageParameter);
  info = handle ? calloc(1, size) : call_allocate(call, size, _Alignof(KernelInfo));
  if (!info) return NULL;
  info->count = count;
  for (uint32_t i = 0; i < count; i++) {
    if (listed) info->parameters[i] = listed->parameters[i];
    ask(address, is_kernel, i, &info->parameters[i]);
  }
  return handle ? handle_attach(handle, PAYLOAD_DETAILS, info) : info;
}
