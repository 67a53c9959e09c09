// Streams that write, or wait for, a value in memory.
#include "memory.h"
#include "stream.h"

enum { POLL_MICROSECONDS = 100, COMPARISON_MASK = 3 };

typedef struct {
  Work work;
  Span span;
  bool wait;
  unsigned comparison;
  uint64_t value;
} ValueWork;

static bool is_reached(const ValueWork *work) {
  void *place = host_pointer(work->span.start);
  bool wide = work->span.size == 8;
  uint64_t found =
      wide ? atomic_load((_Atomic uint64_t *)place) : atomic_load((_Atomic uint32_t *)place);
  uint64_t ahead = found - work->value;
  switch (work->comparison) {
    case CU_STREAM_WAIT_VALUE_GEQ:
      return wide ? (int64_t)ahead >= 0 : (int32_t)ahead >= 0;
    case CU_STREAM_WAIT_VALUE_EQ:
      return found == work->value;
    case CU_STREAM_WAIT_VALUE_AND:
      return (found & work->value) != 0;
    default:
      return (found | work->value) != (wide ? UINT64_MAX : UINT32_MAX);
  }
}

static void run_value_work(Work *work, Context *context) {
  const ValueWork *value = (const ValueWork *)work;
  void *place = host_pointer(value->span.start);
  while (context->fault == CUDA_SUCCESS && !(value->wait && context->destroyed)) {
    OWNED(Allocation, allocation) = NULL;
    if (!span_acquire(&value->span, context, &allocation)) return;
    if (!value->wait) {
      if (value->span.size == 8) atomic_store((_Atomic uint64_t *)place, value->value);
      if (value->span.size == 4) atomic_store((_Atomic uint32_t *)place, (uint32_t)value->value);
      return;
    }
    if (is_reached(value)) return;
    os_mutex_unlock(&driver_lock);
    os_sleep_microseconds(POLL_MICROSECONDS);
    os_mutex_lock(&driver_lock);
    announce_progress();  // to whoever waits to unregister the memory
  }
}

static const WorkClass VALUE = {
    {.name = "value"}, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, run_value_work, false};

static CUresult submit(CUstream handle, CUdeviceptr address, size_t size, uint64_t value,
                       unsigned flags, bool wait) {
  ENTER();
  FIND_STREAM(handle);
  if (wait && flags & CU_STREAM_WAIT_VALUE_FLUSH) return CUDA_ERROR_NOT_SUPPORTED;
  REQUIRE(flags <= (wait ? COMPARISON_MASK : CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER),
          "Invalid flags 0x%x", flags);
  REQUIRE(address % size == 0, "The address is not a multiple of %zu", size);
  OWNED(ValueWork, work) = object_new(&VALUE.class, sizeof *work, NULL);
  ALLOCATED(work);
  TRY(span_check(CU_MEMORYTYPE_DEVICE, address, size, !wait, &work->span));
  work->wait = wait;
  work->comparison = flags;
  work->value = value;
  return stream_submit(stream, &work->work);
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                unsigned flags) {
  return submit(stream, addr, sizeof value, value, flags, true);
}

CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value,
                                unsigned flags) {
  return submit(stream, addr, sizeof value, value, flags, true);
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                 unsigned flags) {
  return submit(stream, addr, sizeof value, value, flags, false);
}

CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value,
                                 unsigned flags) {
  return submit(stream, addr, sizeof value, value, flags, false);
}
