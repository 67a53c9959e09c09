// The transfer engine against the simulator, with no JVM, so that ThreadSanitizer can watch it.
// test libraries: cu4j-transfer cu4j-cuda cu4j-loader cu4j-simulator
#include "transfer.h"

#include "driver.h"
#include "simulator/fixture.h"
#include "transfer_crowding.h"
#include "transfer_memory.h"
#include "transfer_plan.h"

#define THREADS 4
#define LARGE (5 * MIB + 3)

static atomic_int live_workers;
static atomic_size_t moved_by_workers;
static atomic_size_t staged_bytes;
static atomic_int registrations;
static atomic_int streams_made;
static atomic_int live_events;
static atomic_int events_made;
static atomic_uint newest_event_flags;
static atomic_bool refuse_to_pin;
static atomic_int copies_until_failure = -1;
static CUcontext context;

typedef struct {
  TransferHost host;
  uint8_t *bytes;
} Host;

static void *attach(void) {
  atomic_fetch_add(&live_workers, 1);
  return &live_workers;
}

static void detach(void) { atomic_fetch_sub(&live_workers, 1); }

static void move(TransferHost *host, void *thread, TransferPart part) {
  transfer_part(((Host *)host)->bytes + part.offset, part);
  if (thread) atomic_fetch_add(&moved_by_workers, part.bytes);
}

static CUresult note_copy(const void *host, size_t bytes) {
  unsigned type = 0;
  cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)(uintptr_t)host);
  if (type == CU_MEMORYTYPE_HOST) atomic_fetch_add(&staged_bytes, bytes);
  bool fails =
      atomic_load(&copies_until_failure) >= 0 && atomic_fetch_sub(&copies_until_failure, 1) == 0;
  return fails ? CUDA_ERROR_ECC_UNCORRECTABLE : CUDA_SUCCESS;
}

static CUresult spy_on_up(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  CUresult result = note_copy(from, bytes);
  return result ? result : cuMemcpyHtoDAsync(to, from, bytes, stream);
}

static CUresult spy_on_down(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  CUresult result = note_copy(to, bytes);
  return result ? result : cuMemcpyDtoHAsync(to, from, bytes, stream);
}

static CUresult spy_on_pinning(void *pages, size_t bytes, unsigned flags) {
  if (atomic_load(&refuse_to_pin)) return CUDA_ERROR_OUT_OF_MEMORY;
  static OsMutex lock = OS_MUTEX_INIT;
  static void *seen[64];
  os_mutex_lock(&lock);
  size_t index = 0;
  while (seen[index] && seen[index] != pages) index++;
  seen[index] = pages;
  CHECK((index + 1) * bytes <= 64 * MIB);
  os_mutex_unlock(&lock);
  atomic_fetch_add(&registrations, 1);
  return cuMemHostRegister(pages, bytes, flags);
}

static CUresult spy_on_streams(CUstream *stream, unsigned flags) {
  atomic_fetch_add(&streams_made, 1);
  return cuStreamCreate(stream, flags);
}

static CUresult spy_on_new_events(CUevent *event, unsigned flags) {
  atomic_fetch_add(&live_events, 1);
  atomic_fetch_add(&events_made, 1);
  atomic_store(&newest_event_flags, flags);
  return cuEventCreate(event, flags);
}

static CUresult spy_on_old_events(CUevent event) {
  atomic_fetch_sub(&live_events, 1);
  return cuEventDestroy(event);
}

static CUresult copy_memory(bool to_device, void *bytes, MemoryKind kind, CUdeviceptr device,
                            size_t count, CUstream stream) {
  MemoryHost host = transfer_memory_host(bytes, kind);
  return transfer_memory_run(
      &(Transfer){&host.host, NULL, 0, device, count, to_device, stream != NULL, stream});
}

static CUresult copy(bool to_device, uint8_t *bytes, CUdeviceptr device, size_t count,
                     CUstream stream) {
  Host host = {{.move = move}, bytes};
  return transfer_run(
      &(Transfer){&host.host, NULL, 0, device, count, to_device, stream != NULL, stream});
}

static uint32_t next_random(uint32_t *state) {
  *state = (*state * 1664525U) + 1013904223U;
  return *state >> 8U;
}

// A block of an odd length repeats, which is quick under a sanitizer and still shows a misplaced
// part.
static uint8_t *random_bytes(size_t count, uint32_t seed) {
  uint8_t *bytes = malloc(count + 1);
  CHECK(bytes);
  size_t filled = count < 4099 ? count : 4099;
  for (size_t i = 0; i < filled; i++) bytes[i] = (uint8_t)next_random(&seed);
  for (; filled < count; filled *= 2) {
    memcpy(bytes + filled, bytes, filled < count - filled ? filled : count - filled);
  }
  return bytes;
}

static void round_trip(size_t count, uint32_t seed, CUstream stream) {
  uint8_t *sent = random_bytes(count, seed);
  uint8_t *seen = random_bytes(count + 1, ~seed);
  uint8_t after = seen[count];
  CUdeviceptr device = new_memory(count + 2);
  OK(copy(true, sent, device + 1, count, stream));
  OK(copy(false, seen, device + 1, count, stream));
  CHECK(memcmp(sent, seen, count) == 0 && seen[count] == after);
  OK(cuMemcpyDtoH(seen, device + 1, count + 1));
  CHECK(memcmp(sent, seen, count) == 0 && seen[count] == 0);
  OK(cuMemFree(device));
  free(sent);
  free(seen);
}

static bool round_trip_is_staged(void) {
  size_t before = atomic_load(&staged_bytes);
  round_trip(LARGE, 1, NULL);
  return atomic_load(&staged_bytes) - before == 2 * LARGE;
}

static void copy_until_staged(void) {
  for (int tries = 0; !round_trip_is_staged(); tries++) CHECK(tries < 4);
}

// After a stall, workers are left out for a while, and native memory then goes to the driver.
static void await_workers(void) {
  while (transfer_is_crowded(LARGE, os_nanoseconds())) os_sleep_microseconds(10000);
}

static void plans_are_sound(void) {
  for (size_t bytes = 1; bytes < 64 * KIB * MIB; bytes += bytes / 3 + 1) {
    for (int threads = 1; threads < 40; threads++) {
      TransferPlan plan = transfer_plan(bytes, bytes % 2, threads);
      if (!plan.piece) continue;
      CHECK(TRANSFER_BLOCK_BYTES % plan.piece == 0 && plan.piece % plan.grain == 0);
      CHECK(plan.slots >= 1 && plan.slots <= TRANSFER_MAX_SLOTS);
      CHECK(plan.workers >= 0 && plan.workers < threads);
    }
  }
}

static void every_target_copies_exactly(void) {
  uint32_t seed = 7;
  uint8_t *from = random_bytes(8192, 1);
  for (int i = 0; i < 600; i++) {
    uint8_t to[8192] = {0};
    uint8_t expected[8192] = {0};
    size_t at = next_random(&seed) % 130;
    size_t count = next_random(&seed) % (i % 2 ? 200 : 7000);
    memcpy(expected + at, from + i, count);
    transfer_bytes(to + at, from + i, count, (BytesTarget)(i % 3));
    CHECK(memcmp(to, expected, sizeof to) == 0);
  }
  free(from);
}

static void a_short_program_pins_nothing(void) {
  round_trip(MIB, 1, NULL);
  CHECK_EQUAL(0, atomic_load(&registrations));
  CHECK_EQUAL(0, atomic_load(&live_workers));
}

static void copies_work_where_nothing_can_be_pinned(void) {
  atomic_store(&refuse_to_pin, true);
  CHECK(!round_trip_is_staged());
  atomic_store(&refuse_to_pin, false);
  copy_until_staged();
}

static void sizes_around_each_threshold_arrive(void) {
  const size_t edges[] = {1, 512, 16 * KIB, 128 * KIB, 256 * KIB, 512 * KIB, 2 * MIB, 4 * MIB};
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) {
    for (size_t count = edges[i] - 1; count <= edges[i] + 1; count++) round_trip(count, i, NULL);
  }
  // More pieces than slots, both ways.
  round_trip(37 * MIB + 5, 3, NULL);
  for (int tries = 0; atomic_load(&moved_by_workers) == 0; tries++) {
    CHECK(tries < 100);
    await_workers();
    round_trip(LARGE, 1, NULL);
  }
}

static void a_bad_range_changes_nothing(void) {
  uint8_t *host = random_bytes(LARGE, 5);
  uint8_t *original = random_bytes(LARGE, 5);
  CUdeviceptr device = new_memory(LARGE - 1);
  CHECK_EQUAL(CUDA_ERROR_INVALID_VALUE, copy(true, host, device, LARGE, NULL));
  CHECK_EQUAL(0, read_int(device));
  CHECK_EQUAL(CUDA_ERROR_INVALID_VALUE, copy(false, host, device, LARGE, NULL));
  CHECK_EQUAL(CUDA_ERROR_INVALID_VALUE, copy(false, host, 0, LARGE, NULL));
  OK(cuCtxSetCurrent(NULL));
  CHECK_EQUAL(CUDA_ERROR_INVALID_CONTEXT, copy(false, host, device, LARGE - 1, NULL));
  OK(cuCtxSetCurrent(context));
  CHECK(memcmp(host, original, LARGE) == 0);
  OK(cuMemFree(device));
  free(host);
  free(original);
}

static void a_failure_midway_is_reported_and_leaves_the_engine_sound(void) {
  uint8_t *host = random_bytes(LARGE, 5);
  CUdeviceptr device = new_memory(LARGE);
  for (int attempt = 0; attempt < 8; attempt++) {
    atomic_store(&copies_until_failure, attempt / 2);
    CHECK_EQUAL(CUDA_ERROR_ECC_UNCORRECTABLE, copy(attempt % 2, host, device, LARGE, NULL));
  }
  CHECK(round_trip_is_staged());
  OK(cuMemFree(device));
  free(host);
}

typedef struct {
  CUcontext context;
  CUstream stream;
  CUdeviceptr device;
  uint32_t seed;
  atomic_int *finished;
} Caller;

static void wait_for_count(atomic_int *counter, int expected) {
  while (atomic_load(counter) != expected) os_sleep_microseconds(1000);
}

static void copy_at_random(void *argument) {
  Caller *caller = argument;
  OK(cuCtxSetCurrent(caller->context));
  for (int i = 0; i < 6; i++) {
    size_t count = next_random(&caller->seed) % (i % 2 ? 6 * MIB : 700 * KIB);
    round_trip(count, caller->seed, i % 3 ? CU_STREAM_PER_THREAD : NULL);
  }
  atomic_fetch_add(caller->finished, 1);
}

static void many_threads_copy_while_contexts_come_and_go(void) {
  static Caller callers[6];
  static atomic_int finished;
  for (uint32_t i = 0; i < 6; i++) {
    callers[i] = (Caller){.context = context, .seed = i, .finished = &finished};
    CHECK(os_thread_start(copy_at_random, &callers[i]));
  }
  for (uint32_t i = 0; i < 4; i++) {
    CUcontext brief = new_context(0);
    round_trip(LARGE, i, NULL);
    transfer_context_ending(brief);
    OK(cuCtxDestroy(brief));
    // As when a primary context is released, but not for the last time.
    transfer_context_ending(context);
  }
  wait_for_count(&finished, 6);
}

static void copy_behind_earlier_work(void *argument) {
  Caller *caller = argument;
  uint8_t *host = calloc(MIB, 1);
  CHECK(host);
  OK(cuCtxSetCurrent(caller->context));
  OK(copy(false, host, caller->device, MIB, caller->stream));
  CHECK(host[0] == 9 && host[MIB - 1] == 9);
  free(host);
  atomic_fetch_add(caller->finished, 1);
}

static void waiting_callers_hold_no_staging_and_no_stream(void) {
  enum { WAITERS = TRANSFER_MAX_BLOCKS + 1 };
  static atomic_int released;
  static atomic_int finished;
  static Caller caller;
  caller = (Caller){context, new_stream(CU_STREAM_NON_BLOCKING), new_memory(MIB), 0, &finished};
  CUdeviceptr device = new_memory(LARGE);
  uint8_t *host = random_bytes(LARGE, 1);
  OK(cuLaunchHostFunc(caller.stream, wait_for_flag, &released));
  OK(cuMemsetD8Async(caller.device, 9, MIB, caller.stream));
  int streams = atomic_load(&streams_made);
  for (int i = 0; i < WAITERS; i++) CHECK(os_thread_start(copy_behind_earlier_work, &caller));
  os_sleep_microseconds(200000);
  CHECK_EQUAL(streams, atomic_load(&streams_made));

  size_t before = atomic_load(&staged_bytes);
  OK(copy(true, host, device, LARGE, NULL));
  CHECK_EQUAL(LARGE, atomic_load(&staged_bytes) - before);
  // Nor do they hold up a release of their context.
  transfer_context_ending(context);
  CHECK_EQUAL(0, atomic_load(&finished));
  atomic_store(&released, 1);
  wait_for_count(&finished, WAITERS);
  OK(cuMemFree(device));
  free(host);
}

static void staging_returns_after_a_context_ends_unannounced(void) {
  OK(cuCtxDestroy(context));
  for (int i = 0; i < 2; i++) {
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    copy_until_staged();
    OK(cuDevicePrimaryCtxReset(0));
  }
  context = new_context(0);
  copy_until_staged();
}

static void native_memory_is_staged_unless_captured(void) {
  uint8_t *sent = random_bytes(LARGE, 2);
  uint8_t *seen = random_bytes(LARGE, 3);
  CUdeviceptr device = new_memory(LARGE);
  size_t before = atomic_load(&staged_bytes);
  await_workers();
  OK(copy_memory(true, sent, MEMORY_LASTING, device, LARGE, NULL));
  await_workers();
  OK(copy_memory(false, seen, MEMORY_LASTING, device, LARGE, NULL));
  CHECK(memcmp(sent, seen, LARGE) == 0);
  CHECK_EQUAL(2 * LARGE, atomic_load(&staged_bytes) - before);

  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  CUgraph graph = NULL;
  size_t nodes = 0;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(copy_memory(true, sent, MEMORY_LASTING, device, LARGE, stream));
  // Nor does a staged copy on another stream break the capture.
  OK(copy(true, sent, device, LARGE, CU_STREAM_PER_THREAD));
  OK(cuStreamEndCapture(stream, &graph));
  OK(cuGraphGetNodes(graph, NULL, &nodes));
  CHECK_EQUAL(1, nodes);
  OK(cuGraphDestroy(graph));
  free(sent);
  free(seen);
}

typedef struct {
  CUdeviceptr to;
  const void *from;
  size_t bytes;
} LateCopy;

static LateCopy late_copies[256];
static size_t late_count;

// A driver may read pageable memory only when the stream gets to the copy.
static CUresult upload_late(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  unsigned type = 0;
  cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)(uintptr_t)from);
  if (type == CU_MEMORYTYPE_HOST) return cuMemcpyHtoDAsync(to, from, bytes, stream);
  CHECK(late_count < sizeof late_copies / sizeof *late_copies);
  late_copies[late_count++] = (LateCopy){to, from, bytes};
  return CUDA_SUCCESS;
}

static void queued_uploads_neither_wait_nor_lose_their_bytes(void) {
  enum { UPLOADS = 100 };
  static atomic_int released;
  const size_t sizes[] = {4, 20000, 400 * KIB, 2 * MIB + 1};
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  CUdeviceptr devices[UPLOADS];
  size_t counts[UPLOADS];
  uint8_t *host = random_bytes(3 * MIB, 1);
  for (size_t i = 0; i < UPLOADS; i++) {
    counts[i] = sizes[i % (i < 8 ? 4 : 2)];
    devices[i] = new_memory(counts[i]);
  }
  OK(cuLaunchHostFunc(stream, wait_for_flag, &released));
  atomic_store(&FN_cuMemcpyHtoDAsync->address, (Symbol)upload_late);
  for (size_t i = 0; i < UPLOADS; i++) {
    memset(host, (int)i + 1, counts[i]);
    OK(i / 4 % 2 ? copy_memory(true, host, MEMORY_FLEETING, devices[i], counts[i], stream)
                 : copy(true, host, devices[i], counts[i], stream));
  }
  atomic_store(&FN_cuMemcpyHtoDAsync->address, (Symbol)spy_on_up);
  memset(host, 0, 3 * MIB);
  atomic_store(&released, 1);
  for (size_t i = 0; i < late_count; i++)
    OK(cuMemcpyHtoDAsync(late_copies[i].to, late_copies[i].from, late_copies[i].bytes, stream));
  OK(cuStreamSynchronize(stream));
  for (size_t i = 0; i < UPLOADS; i++) {
    OK(cuMemcpyDtoH(host, devices[i], counts[i]));
    CHECK(host[0] == i + 1 && memcmp(host, host + 1, counts[i] - 1) == 0);
    OK(cuMemFree(devices[i]));
  }
  free(host);
}

static void queued_uploads_are_let_go(void) {
  transfer_context_ending(context);
  int before = atomic_load(&live_events);
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  CUdeviceptr device = new_memory(4);
  CUcontext other = new_context(0);
  for (int i = 0; i < 1000; i++) {
    OK(cuCtxSetCurrent(i % 2 ? context : other));
    OK(copy(true, (uint8_t *)&i, device, sizeof i, stream));
    OK(cuStreamSynchronize(stream));
    CHECK(atomic_load(&live_events) - before < 40);
  }
  CHECK_EQUAL(999, read_int(device));
  transfer_context_ending(context);
  CHECK_EQUAL(before, atomic_load(&live_events));
  OK(cuCtxDestroy(other));
}

static void staged_copies_share_an_event_that_follows_the_contexts_flags(void) {
  transfer_context_ending(context);
  int live = atomic_load(&live_events);
  copy_until_staged();
  int made = atomic_load(&events_made);
  CHECK(round_trip_is_staged());
  CHECK_EQUAL(made, atomic_load(&events_made));

  OK(cuCtxSetFlags(CU_CTX_SCHED_BLOCKING_SYNC));
  CHECK(round_trip_is_staged());
  CHECK_EQUAL(made + 1, atomic_load(&events_made));
  CHECK(atomic_load(&newest_event_flags) & CU_EVENT_BLOCKING_SYNC);
  OK(cuCtxSetFlags(0));
  transfer_context_ending(context);
  CHECK_EQUAL(live, atomic_load(&live_events));
}

static void fail_from_the_third_mebibyte(TransferHost *host, void *thread, TransferPart part) {
  if (part.offset + part.bytes > 2 * MIB) {
    atomic_store(&host->failure, 5);
  } else {
    move(host, thread, part);
  }
}

static void a_failing_host_sends_no_stale_staging(void) {
  uint8_t *bytes = random_bytes(LARGE, 5);
  CUdeviceptr device = new_memory(LARGE);
  for (int way = 0; way < 2; way++) {
    Host host = {{.move = fail_from_the_third_mebibyte}, bytes};
    Transfer transfer = {&host.host, NULL, 0, device, LARGE, way == 0, false, NULL};
    CHECK_EQUAL(TRANSFER_HOST_FAILED, transfer_run(&transfer));
  }
  OK(cuMemcpyDtoH(bytes, device + 2 * MIB, LARGE - 2 * MIB));
  CHECK(bytes[0] == 0 && memcmp(bytes, bytes + 1, LARGE - 2 * MIB - 1) == 0);
  CHECK(round_trip_is_staged());
  OK(cuMemFree(device));
  free(bytes);
}

static void stalls_send_workers_away_for_a_while(void) {
  // No other test copies this much.
  const size_t bytes = 64 * KIB * MIB;
  const uint64_t millisecond = 1000000;
  uint64_t now = millisecond;
  for (int i = 0; i < 10000; i++, now += millisecond) {
    transfer_crowding_note(bytes, millisecond / 4, i % 1000 ? 0 : 2 * millisecond, now);
    CHECK(!transfer_is_crowded(bytes, now));
  }
  int stalls = 0;
  for (int i = 0; i < 10000; i++, now += millisecond / 4) {
    if (transfer_is_crowded(bytes, now)) continue;
    transfer_crowding_note(bytes, millisecond / 4, 3 * millisecond, now);
    stalls++;
  }
  CHECK(stalls > 1 && stalls < 50);
  CHECK(!transfer_is_crowded(4 * bytes, now));
  CHECK(!transfer_is_crowded(bytes, now + 1000 * millisecond));
}

static void idle_workers_end(void) {
  CHECK(atomic_load(&live_workers) < THREADS);
  wait_for_count(&live_workers, 0);
  CHECK(round_trip_is_staged());
}

int main(void) {
  char problem[256];
  CHECK(symbols_open(&driver_symbols, "libcu4j-simulator.so", problem, sizeof problem));
  atomic_store(&FN_cuMemcpyHtoDAsync->address, (Symbol)spy_on_up);
  atomic_store(&FN_cuMemcpyDtoHAsync->address, (Symbol)spy_on_down);
  atomic_store(&FN_cuMemHostRegister->address, (Symbol)spy_on_pinning);
  atomic_store(&FN_cuStreamCreate->address, (Symbol)spy_on_streams);
  atomic_store(&FN_cuEventCreate->address, (Symbol)spy_on_new_events);
  atomic_store(&FN_cuEventDestroy->address, (Symbol)spy_on_old_events);
  transfer_configure(THREADS, attach, detach);
  OK(cuInit(0));
  context = new_context(0);

  plans_are_sound();
  every_target_copies_exactly();
  a_short_program_pins_nothing();
  copies_work_where_nothing_can_be_pinned();
  sizes_around_each_threshold_arrive();
  a_bad_range_changes_nothing();
  a_failure_midway_is_reported_and_leaves_the_engine_sound();
  many_threads_copy_while_contexts_come_and_go();
  waiting_callers_hold_no_staging_and_no_stream();
  staging_returns_after_a_context_ends_unannounced();
  native_memory_is_staged_unless_captured();
  queued_uploads_neither_wait_nor_lose_their_bytes();
  queued_uploads_are_let_go();
  staged_copies_share_an_event_that_follows_the_contexts_flags();
  a_failing_host_sends_no_stale_staging();
  stalls_send_workers_away_for_a_while();
  idle_workers_end();
  OK(cuCtxDestroy(context));
  return 0;
}
