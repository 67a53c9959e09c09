// Ordering and threads in the simulator's streams. The thread sanitizer runs this too.
// test libraries: cu4j-simulator
#include "fixture.h"

enum { THREADS = 4, ROUNDS = 150 };

static CUcontext shared_context;
static atomic_int finished_threads;

static void wait_for_count(atomic_int *counter, int count) {
  while (atomic_load(counter) < count) os_sleep_microseconds(100);
}

static int *new_pinned_int(void) {
  void *pinned;
  OK(cuMemAllocHost(&pinned, sizeof(int)));
  return pinned;
}

static void the_legacy_stream_orders_blocking_streams_only(void) {
  CUfunction add = new_kernel("add");
  CUdeviceptr memory = new_memory(4);
  CUstream first = new_stream(0);
  CUstream second = new_stream(0);
  CUstream independent = new_stream(CU_STREAM_NON_BLOCKING);
  int *seen = new_pinned_int();
  atomic_int gate = 0;
  OK(cuLaunchHostFunc(first, wait_for_flag, &gate));
  OK(cuMemsetD32Async(memory, 40, 1, first));
  OK(launch_add(add, memory, 2, NULL));
  OK(cuMemcpyDtoHAsync(seen, memory, 4, second));
  int early = -1;
  OK(cuMemcpyDtoHAsync(&early, memory, 4, independent));
  CHECK_EQUAL(0, early);
  CHECK_EQUAL(CUDA_ERROR_NOT_READY, cuStreamQuery(second));
  atomic_store(&gate, 1);
  OK(cuStreamSynchronize(second));
  CHECK_EQUAL(42, *seen);
}

static void a_wait_is_for_the_record_before_it(void) {
  CUstream producer = new_stream(CU_STREAM_NON_BLOCKING);
  CUstream consumer = new_stream(CU_STREAM_NON_BLOCKING);
  CUevent event = new_event(0);
  CUdeviceptr memory = new_memory(4);
  atomic_int gate = 0;
  int value = 5;
  OK(cuLaunchHostFunc(producer, wait_for_flag, &gate));
  OK(cuMemcpyHtoDAsync(memory, &value, 4, producer));
  value = 6;  // the copy has taken the pageable bytes with it
  OK(cuEventRecord(event, producer));
  OK(cuStreamWaitEvent(consumer, event, 0));
  OK(cuEventRecord(event, NULL));
  OK(cuEventDestroy(event));
  OK(cuStreamDestroy(producer));
  CHECK_EQUAL(CUDA_ERROR_NOT_READY, cuStreamQuery(consumer));
  atomic_store(&gate, 1);
  OK(cuMemcpyDtoHAsync(&value, memory, 4, consumer));
  CHECK_EQUAL(5, value);
}

static void a_stream_waits_for_a_value(void) {
  CUstream waiter = new_stream(CU_STREAM_NON_BLOCKING);
  CUdeviceptr memory = new_memory(4);
  OK(cuStreamWaitValue32(waiter, memory, 3, CU_STREAM_WAIT_VALUE_GEQ));
  OK(cuStreamWriteValue32(NULL, memory, 2, 0));
  OK(cuStreamSynchronize(NULL));
  os_sleep_microseconds(2000);
  CHECK_EQUAL(CUDA_ERROR_NOT_READY, cuStreamQuery(waiter));
  OK(cuStreamWriteValue32(NULL, memory, 4, 0));
  OK(cuStreamSynchronize(waiter));
}

static void a_long_queue_drains(void) {
  atomic_int calls = 0;
  for (int i = 0; i < 40000; i++) OK(cuLaunchHostFunc(NULL, count_up, &calls));
  OK(cuCtxSynchronize());
  CHECK_EQUAL(40000, atomic_load(&calls));
}

static void count_on_several_streams(void *unused) {
  (void)unused;
  OK(cuCtxSetCurrent(shared_context));
  CUfunction add = new_kernel("add");
  CUdeviceptr total = new_memory(4);
  CUevent event = new_event(0);
  for (int round = 0; round < ROUNDS; round++) {
    CUstream own = new_stream(round % 2);
    CUstream stream = round % 3 == 0 ? NULL : round % 3 == 1 ? CU_STREAM_PER_THREAD : own;
    CUdeviceptr scratch;
    OK(cuStreamWaitEvent(stream, event, 0));
    OK(cuMemAllocAsync(&scratch, 4, stream));
    OK(cuMemcpyDtoDAsync(scratch, total, 4, stream));
    OK(launch_add(add, scratch, 1, stream));
    OK(cuMemcpyDtoDAsync(total, scratch, 4, stream));
    OK(cuMemFreeAsync(scratch, stream));
    OK(cuEventRecord(event, stream));
    OK(cuStreamDestroy(own));
  }
  OK(cuEventSynchronize(event));
  CHECK_EQUAL(ROUNDS, read_int(total));
  OK(cuMemFree(total));
  count_up(&finished_threads);
}

static void threads_share_a_context(void) {
  atomic_store(&finished_threads, 0);
  for (int i = 0; i < THREADS; i++) CHECK(os_thread_start(count_on_several_streams, NULL));
  wait_for_count(&finished_threads, THREADS);
}

static atomic_int started_threads;

static void work_until_destroyed(void *unused) {
  (void)unused;
  OK(cuCtxSetCurrent(shared_context));
  CUfunction add = new_kernel("add");
  CUdeviceptr memory = new_memory(4);
  CUstream stream = new_stream(0);
  count_up(&started_threads);
  CUresult result = CUDA_SUCCESS;
  while (result == CUDA_SUCCESS) {
    int value;
    result = launch_add(add, memory, 1, stream);
    if (result == CUDA_SUCCESS) result = cuMemcpyDtoH(&value, memory, 4);
  }
  CHECK(result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_HANDLE);
  count_up(&finished_threads);
}

static void a_context_is_destroyed_during_use(void) {
  atomic_store(&finished_threads, 0);
  for (int i = 0; i < THREADS; i++) CHECK(os_thread_start(work_until_destroyed, NULL));
  wait_for_count(&started_threads, THREADS);
  OK(cuCtxDestroy(shared_context));
  wait_for_count(&finished_threads, THREADS);
}

int main(void) {
  OK(cuInit(0));
  shared_context = new_context(0);
  the_legacy_stream_orders_blocking_streams_only();
  a_wait_is_for_the_record_before_it();
  a_stream_waits_for_a_value();
  a_long_queue_drains();
  threads_share_a_context();
  a_context_is_destroyed_during_use();
  return 0;
}
