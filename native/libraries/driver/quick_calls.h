// The attempts of the calls that programs make most. The driver evicts our code between launches,
// so every line costs.
#ifndef CU4J_QUICK_CALLS_H
#define CU4J_QUICK_CALLS_H

#include "allocations.h"
#include "context.h"
#include "executable_needs.h"
#include "launch.h"
#include "launch_block.h"
#include "quick.h"

static inline Quick quick_record(jlong event, Handle event_record, jlong stream,
                                 Handle stream_record) {
  ThreadState *thread = event ? quick_enter(FN_cuEventRecord, event_record, stream_record) : NULL;
  if (!thread) return QUICK_DECLINED;
  return quick_leave(thread, DRIVER(cuEventRecord)((CUevent)event, (CUstream)stream));
}

static inline Quick quick_wait(jlong stream, Handle stream_record, jlong event, Handle event_record,
                               unsigned flags) {
  ThreadState *thread =
      event ? quick_enter(FN_cuStreamWaitEvent, stream_record, event_record) : NULL;
  if (!thread) return QUICK_DECLINED;
  return quick_leave(thread, DRIVER(cuStreamWaitEvent)((CUstream)stream, (CUevent)event, flags));
}

static inline Quick quick_launch(jlong kernel, Handle kernel_record, LaunchShape shape,
                                 jlong stream, Handle stream_record, jlong block) {
  ArgumentBlock *arguments = (ArgumentBlock *)block;
  uint32_t depth = 3 + arguments->handle_count;
  if (!kernel || launch_synchronously || arguments->form != BLOCK_LIST || depth > GUARD_SLOTS) {
    return QUICK_DECLINED;
  }
  ThreadState *thread = quick_begin(FN_cuLaunchKernel, kernel_record, stream_record);
  if (!thread) return QUICK_DECLINED;
  const ArgumentHandle *handles = block_handles(arguments);
  for (uint32_t i = 3; i < depth; i++) guard_put(thread, i, handles[i - 3].handle);
  if (!guard_publish_if_live(thread, "cuLaunchKernel", 0, depth)) return QUICK_DECLINED;
  block_resolve(arguments);
  CUresult result = DRIVER(cuLaunchKernel)(
      (CUfunction)kernel, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
      shape.block[1], shape.block[2], shape.shared_bytes, (CUstream)stream,
      arguments->count ? (void **)arguments->values : NULL, NULL);
  if (result == CUDA_SUCCESS) launch_note(thread, kernel_record);
  return quick_leave(thread, result);
}

static inline Quick quick_graph(jlong graph, Handle graph_record, jlong stream,
                                Handle stream_record) {
  if (!graph || launch_synchronously) return QUICK_DECLINED;
  ThreadState *thread = quick_enter(FN_cuGraphLaunch, graph_record, stream_record);
  if (!thread) return QUICK_DECLINED;
  if (!needs_are_known_alive(graph_record) || handle_payload(graph_record, PAYLOAD_LOANS)) {
    return quick_leave(thread, QUICK_DECLINED);
  }
  return quick_leave(thread, DRIVER(cuGraphLaunch)((CUgraphExec)graph, (CUstream)stream));
}

static inline Quick quick_allocate(bool has_output, jlong bytes, jlong stream,
                                   Handle stream_record) {
  if (!has_output || bytes <= 0) return QUICK_DECLINED;
  ThreadState *thread = quick_enter(FN_cuMemAllocAsync, stream_record, NO_HANDLE);
  if (!thread) return QUICK_DECLINED;
  if (memory_pool_flags((CUstream)stream, stream_record) != HANDLE_POOLED) {
    return quick_leave(thread, QUICK_DECLINED);
  }
  CUdeviceptr address = 0;
  CUresult result = DRIVER(cuMemAllocAsync)(&address, (size_t)bytes, (CUstream)stream);
  if (result != CUDA_SUCCESS) return quick_leave(thread, result);
  Handle record = handle_create(&(HandleInfo){.kind = KIND_CUdeviceptr,
                                              .address = address,
                                              .size = (uint64_t)bytes,
                                              .creator = "cuMemAllocAsync",
                                              .flags = HANDLE_POOLED});
  if (!record) DRIVER(cuMemFreeAsync)(address, (CUstream)stream);
  return quick_leave(thread, record ? quick_gives(record | HANDLE_OWNED) : QUICK_DECLINED);
}

static inline Quick quick_free(jlong address, Handle record, jlong stream, Handle stream_record) {
  const char *name = "cuMemFreeAsync";
  ThreadState *thread = quick_begin(FN_cuMemFreeAsync, stream_record, NO_HANDLE);
  HandleExtent extent;
  if (!thread || !handle_extent(record, &extent) || extent.flags != HANDLE_POOLED ||
      extent.address != (uint64_t)address || !guard_claim_if_unused(thread, record, name)) {
    return QUICK_DECLINED;
  }
  Quick outcome = QUICK_DECLINED;
  if (guard_publish_if_live(thread, name, 0, 2)) {
    outcome = quick_leave(thread, DRIVER(cuMemFreeAsync)((CUdeviceptr)address, (CUstream)stream));
  }
  if (outcome == CUDA_SUCCESS) {
    handle_kill(record, name);
  } else {
    handle_unclaim(record);
  }
  return outcome;
}

// A context that another thread has destroyed is given with its dead record, while that is known.
static inline Quick quick_current_context(bool has_output) {
  ThreadState *thread = __builtin_expect(has_output, 1) ? guard_own_thread : NULL;
  if (__builtin_expect(!thread || thread->callback_depth, 0)) return QUICK_DECLINED;
  Handle record = context_current(thread);
  if (__builtin_expect(!record, 0)) return QUICK_DECLINED;
  return __builtin_expect(handle_is_live_itself(record), 1) || context_is_remembered(record)
             ? quick_gives(record)
             : QUICK_DECLINED;
}

// For cuCtxSetCurrent and cuCtxPushCurrent, which have one type.
static inline Quick quick_switch(Function *function, jlong context, Handle record) {
  ThreadState *thread = record ? quick_enter(function, record, NO_HANDLE) : NULL;
  if (!thread) return QUICK_DECLINED;
  CUresult result = ((Symbol_cuCtxSetCurrent)symbol_address(function))((CUcontext)context);
  if (result == CUDA_SUCCESS) context_switched(thread, (CUcontext)context, record);
  return quick_leave(thread, result);
}

static inline Quick quick_pop(bool has_output) {
  ThreadState *thread = has_output ? NULL : quick_enter(FN_cuCtxPopCurrent, NO_HANDLE, NO_HANDLE);
  if (!thread) return QUICK_DECLINED;
  CUresult result = DRIVER(cuCtxPopCurrent)(NULL);
  if (result == CUDA_SUCCESS) context_current(thread);
  return quick_leave(thread, result);
}

#endif
