// Streams that write, or wait for, a value in memory.
#include "check.h"
#include "memory.h"
#include "stream.h"

enum { POLL_MICROSECONDS = 100, COMPARISON_MASK = 3, MAX_BATCH = 256 };

typedef struct {
  Span span;  // empty for a barrier
  bool wait;
  unsigned comparison;
  uint64_t value;
} Access;

typedef struct {
  Work work;
  CUDA_BATCH_MEM_OP_NODE_PARAMS batch;  // with our own copy of the operations
  Access accesses[];
} BatchWork;

static bool is_reached(const Access *access) {
  void *place = host_pointer(access->span.start);
  bool wide = access->span.size == 8;
  uint64_t found =
      wide ? atomic_load((_Atomic uint64_t *)place) : atomic_load((_Atomic uint32_t *)place);
  uint64_t ahead = found - access->value;
  switch (access->comparison) {
    case CU_STREAM_WAIT_VALUE_GEQ:
      return wide ? (int64_t)ahead >= 0 : (int32_t)ahead >= 0;
    case CU_STREAM_WAIT_VALUE_EQ:
      return found == access->value;
    case CU_STREAM_WAIT_VALUE_AND:
      return (found & access->value) != 0;
    default:
      return (found | access->value) != (wide ? UINT64_MAX : UINT32_MAX);
  }
}

static void check_value(Check *check, Context *context, const Access *access,
                        Allocation *allocation) {
  if (!checks_on) return;
  if (access->span.host_visible)
    (access->wait ? order_await_host : order_signal_host)(&check->order);
  PtxRegion region = check_region(context, allocation);
  PtxRange range = {&region, access->span.start, access->span.size, PTX_AWAITS, NULL, 0, NULL};
  if (!access->wait) {
    range.use = PTX_SIGNALS;
    range.values = (const uint8_t *)&access->value;
  }
  os_mutex_unlock(&driver_lock);
  check_range(check, range);
  os_mutex_lock(&driver_lock);
}

static void run_access(const Access *access, Context *context, Check *check) {
  void *place = host_pointer(access->span.start);
  while (context->fault == CUDA_SUCCESS && !(access->wait && context->destroyed)) {
    OWNED(Allocation, allocation) = NULL;
    if (!span_acquire(&access->span, context, &allocation)) return;
    if (!access->wait) {
      check_value(check, context, access, allocation);
      if (access->span.size == 8) atomic_store((_Atomic uint64_t *)place, access->value);
      if (access->span.size == 4) atomic_store((_Atomic uint32_t *)place, (uint32_t)access->value);
      return;
    }
    if (is_reached(access)) {
      check_value(check, context, access, allocation);
      return;
    }
    if (check->order.polling) *check->order.polling = true;
    os_mutex_unlock(&driver_lock);
    os_sleep_microseconds(POLL_MICROSECONDS);
    os_mutex_lock(&driver_lock);
    announce_progress();  // to whoever waits to unregister the memory
  }
}

static void run_batch(Work *work, Context *context) {
  const BatchWork *batch = (const BatchWork *)work;
  Check check = {0};
  if (checks_on) check_begin(&check, "A stream's operation on a value");
  for (unsigned i = 0; i < batch->batch.count; i++)
    run_access(&batch->accesses[i], context, &check);
  if (checks_on) check_report(context, check.outcome, &check.fault);
}

static void dispose_batch(void *object) { free(((BatchWork *)object)->batch.paramArray); }

static const WorkClass BATCH = {{.name = "batch of memory operations", .dispose = dispose_batch},
                                CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
                                run_batch,
                                false};

// Waits and writes have one layout.
static CUresult check_access(const CUstreamBatchMemOpParams *given, Access *access) {
  CUstreamBatchMemOpType type = given->operation;
  if (type == CU_STREAM_MEM_OP_BARRIER) return CUDA_SUCCESS;
  bool wait = type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64;
  bool wide = type == CU_STREAM_MEM_OP_WAIT_VALUE_64 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
  unsigned flags = given->waitValue.flags;
  if (type == CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES ||
      (wait && flags & CU_STREAM_WAIT_VALUE_FLUSH)) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator's devices cannot flush remote writes");
  }
  REQUIRE(wait || wide || type == CU_STREAM_MEM_OP_WRITE_VALUE_32, "Unknown operation %d", type);
  REQUIRE(flags <= (wait ? COMPARISON_MASK : CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER),
          "Invalid flags 0x%x", flags);
  size_t size = wide ? 8 : 4;
  REQUIRE(given->waitValue.address % size == 0, "The address is not a multiple of %zu", size);
  access->wait = wait;
  access->comparison = flags;
  access->value = wide ? given->waitValue.value64 : given->waitValue.value;
  return span_check(CU_MEMORYTYPE_DEVICE, given->waitValue.address, size, !wait, &access->span);
}

CUresult batch_work(const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch, Work **work) {
  REQUIRE(batch && batch->paramArray && batch->count > 0 && batch->count <= MAX_BATCH,
          "A batch has 1 to %d operations", MAX_BATCH);
  REQUIRE(batch->flags == 0, "flags must be 0");
  OWNED(BatchWork, made) =
      object_new(&BATCH.class, sizeof *made + batch->count * sizeof(Access), NULL);
  ALLOCATED(made);
  made->batch = *batch;
  made->batch.paramArray = calloc(batch->count, sizeof *batch->paramArray);
  ALLOCATED(made->batch.paramArray);
  for (unsigned i = 0; i < batch->count; i++) {
    made->batch.paramArray[i] = batch->paramArray[i];
    TRY(check_access(&batch->paramArray[i], &made->accesses[i]));
  }
  *work = object_retain(made);
  return CUDA_SUCCESS;
}

CUDA_BATCH_MEM_OP_NODE_PARAMS batch_work_parameters(const Work *work) {
  return ((const BatchWork *)work)->batch;
}

static CUresult submit(CUstream handle, unsigned count, CUstreamBatchMemOpParams *operations,
                       unsigned flags) {
  ENTER();
  FIND_STREAM(handle);
  if (count == 0) return CUDA_SUCCESS;
  CUDA_BATCH_MEM_OP_NODE_PARAMS batch = {context_handle(stream->object.context), count, operations,
                                         flags};
  OWNED(Work, work) = NULL;
  TRY(batch_work(&batch, &work));
  return stream_submit(stream, work);
}

CUresult cuStreamBatchMemOp_v2(CUstream stream, unsigned count,
                               CUstreamBatchMemOpParams *paramArray, unsigned flags) {
  return submit(stream, count, paramArray, flags);
}

static CUresult submit_one(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address,
                           uint64_t value, unsigned flags) {
  CUstreamBatchMemOpParams operation = {.waitValue = {type, address, {.value64 = value}, flags, 0}};
  return submit(stream, 1, &operation, 0);
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, addr, value, flags);
}

CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value,
                                unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, addr, value, flags);
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                 unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, addr, value, flags);
}

CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value,
                                 unsigned flags) {
  return submit_one(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, addr, value, flags);
}
