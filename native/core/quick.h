// The calls that programs make most, for when all is well: the same guard, with nothing set up
// for explaining a failure. The driver evicts our code between launches, so every line costs.
// Each gives the driver's code, or QUICK_DECLINED before calling it; unless that is 0, the entry
// point goes on in full.
#ifndef CU4J_QUICK_H
#define CU4J_QUICK_H

#include "allocations.h"
#include "graph_needs.h"
#include "launch.h"
#include "launch_block.h"

enum { QUICK_DECLINED = -1 };

// The thread, once the three handles are in its slots, if it is in no other call.
static inline ThreadState *quick_begin(FunctionId function, jlong first, jlong second) {
  ThreadState *thread = guard_own_thread;
  if (!thread || thread->callback_depth || guard_depth(thread) || !symbol_exists(function)) {
    return NULL;
  }
  guard_put(thread, 0, thread->context);
  guard_put(thread, 1, (Handle)first);
  guard_put(thread, 2, (Handle)second);
  return thread;
}

static inline int quick_record(jlong event, jlong event_record, jlong stream, jlong stream_record) {
  ThreadState *thread = event ? quick_begin(FN_cuEventRecord, event_record, stream_record) : NULL;
  if (!thread || !guard_publish_if_live(thread, "cuEventRecord", 0, 3)) return QUICK_DECLINED;
  CUresult result = DRIVER(cuEventRecord)((CUevent)event, (CUstream)stream);
  guard_leave(thread, 0);
  return (int)result;
}

static inline int quick_launch(jlong kernel, jlong kernel_record, LaunchShape shape, jlong stream,
                               jlong stream_record, jlong block) {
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
  if (result == CUDA_SUCCESS) launch_note(thread, (Handle)kernel_record);
  guard_leave(thread, 0);
  return (int)result;
}

static inline int quick_graph(jlong graph, jlong graph_record, jlong stream, jlong stream_record) {
  if (!graph || launch_synchronously) return QUICK_DECLINED;
  ThreadState *thread = quick_begin(FN_cuGraphLaunch, graph_record, stream_record);
  if (!thread || !guard_publish_if_live(thread, "cuGraphLaunch", 0, 3)) return QUICK_DECLINED;
  int result = needs_are_known_alive((Handle)graph_record)
                   ? (int)DRIVER(cuGraphLaunch)((CUgraphExec)graph, (CUstream)stream)
                   : QUICK_DECLINED;
  guard_leave(thread, 0);
  return result;
}

// Gives the new memory's record. After NO_HANDLE, Java calls the entry point, which takes the
// driver's failure if there was one.
static inline Handle quick_allocate(jlong bytes, jlong stream, jlong stream_record) {
  const char *name = "cuMemAllocAsync";
  ThreadState *thread = quick_begin(FN_cuMemAllocAsync, stream_record, NO_HANDLE);
  if (!thread || bytes <= 0 || !guard_publish_if_live(thread, name, 0, 2)) return NO_HANDLE;
  HandleInfo info = {
      .kind = KIND_CUdeviceptr, .size = (uint64_t)bytes, .creator = name, .flags = HANDLE_POOLED};
  Handle record = NO_HANDLE;
  if (memory_pool_flags((CUstream)stream, (Handle)stream_record) == HANDLE_POOLED) {
    CUdeviceptr address = 0;
    thread->quick_failure = (int)DRIVER(cuMemAllocAsync)(&address, info.size, (CUstream)stream);
    info.address = address;
    if (!thread->quick_failure) record = handle_create(&info);
    if (!thread->quick_failure && !record) DRIVER(cuMemFreeAsync)(address, (CUstream)stream);
  }
  guard_leave(thread, 0);
  return record;
}

static inline int quick_take_failure(void) {
  ThreadState *thread = guard_own_thread;
  if (!thread || !thread->quick_failure) return QUICK_DECLINED;
  int failure = thread->quick_failure;
  thread->quick_failure = 0;
  return failure;
}

static inline int quick_free(jlong address, jlong record, jlong stream, jlong stream_record) {
  const char *name = "cuMemFreeAsync";
  ThreadState *thread = quick_begin(FN_cuMemFreeAsync, stream_record, NO_HANDLE);
  HandleExtent extent;
  if (!thread || !handle_extent((Handle)record, &extent) || extent.flags != HANDLE_POOLED ||
      extent.address != (uint64_t)address || !guard_claim_if_unused(thread, (Handle)record, name)) {
    return QUICK_DECLINED;
  }
  int result = QUICK_DECLINED;
  if (guard_publish_if_live(thread, name, 0, 2)) {
    result = (int)DRIVER(cuMemFreeAsync)((CUdeviceptr)address, (CUstream)stream);
    guard_leave(thread, 0);
  }
  if (result == CUDA_SUCCESS) {
    handle_kill((Handle)record, name);
  } else {
    handle_unclaim((Handle)record);
  }
  return result;
}

#endif
