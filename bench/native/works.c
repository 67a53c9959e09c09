#include "works.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "decoder.h"
#include "files.h"
#include "growth.h"
#include "loops.h"

#define MIB ((size_t)1 << 20)
#define STAMP_SPACING 4096
#define GRAPH_LAUNCHES 100
#define MATRIX_ORDER 4096

static CUcontext context;
static CUfunction empty4;
static CUfunction empty12;
static CUfunction add;

void works_open(const char *ptx_path) {
  CUmodule module = NULL;
  CHECKED(driver.cuInit(0));
  CHECKED(driver.cuDevicePrimaryCtxRetain(&context, 0));
  CHECKED(driver.cuCtxSetCurrent(context));
  CHECKED(driver.cuModuleLoad(&module, ptx_path));
  CHECKED(driver.cuModuleGetFunction(&empty4, module, "empty4"));
  CHECKED(driver.cuModuleGetFunction(&empty12, module, "empty12"));
  CHECKED(driver.cuModuleGetFunction(&add, module, "add"));
}

CUfunction works_empty4(void) { return empty4; }

CUfunction works_add(void) { return add; }

void trial_begin(const Work *work, Trial *trial) {
  CHECKED(driver.cuCtxSetCurrent(context));
  CHECKED(driver.cuStreamCreate(&trial->stream, CU_STREAM_NON_BLOCKING));
  CHECKED(driver.cuEventCreate(&trial->event, CU_EVENT_DISABLE_TIMING));
  CHECKED(driver.cuMemAlloc(&trial->device, trial->bytes ? trial->bytes : sizeof(float)));
  if (work->set_up) work->set_up(trial);
}

void trial_end(const Work *work, Trial *trial) {
  CHECKED(driver.cuStreamSynchronize(trial->stream));
  if (work->tear_down) work->tear_down(trial);
  CHECKED(driver.cuMemFree(trial->device));
  CHECKED(driver.cuEventDestroy(trial->event));
  CHECKED(driver.cuStreamDestroy(trial->stream));
}

static void ctx_get_current(Trial *trial) {
  CUcontext current = NULL;
  for (int i = 0; i < trial->batch; i++) CHECKED(driver.cuCtxGetCurrent(&current));
}

static void event_record(Trial *trial) {
  for (int i = 0; i < trial->batch; i++) CHECKED(driver.cuEventRecord(trial->event, trial->stream));
}

static void launch(Trial *trial, CUfunction function, int count) {
  CUdeviceptr *memory = &trial->device;
  for (int i = 0; i < count; i++) {
    void *arguments[] = {&i,     memory, memory, memory, &i,     memory,
                         memory, memory, &i,     memory, memory, memory};
    CHECKED(driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, trial->stream, arguments, NULL));
  }
}

static void launch4(Trial *trial) { launch(trial, empty4, trial->batch); }

static void launch12(Trial *trial) { launch(trial, empty12, trial->batch); }

static void allocate(Trial *trial) {
  for (int i = 0; i < trial->batch; i++) {
    CUdeviceptr memory = 0;
    CHECKED(driver.cuMemAlloc(&memory, MIB));
    CHECKED(driver.cuMemFree(memory));
  }
}

static void allocate_from_pool(Trial *trial) {
  for (int i = 0; i < trial->batch; i++) {
    CUdeviceptr memory = 0;
    CHECKED(driver.cuMemAllocAsync(&memory, MIB, trial->stream));
    CHECKED(driver.cuMemFreeAsync(memory, trial->stream));
  }
}

static void capture_graph(Trial *trial) {
  CUgraph graph = NULL;
  CHECKED(driver.cuStreamBeginCapture(trial->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  launch(trial, empty4, GRAPH_LAUNCHES);
  CHECKED(driver.cuStreamEndCapture(trial->stream, &graph));
  CHECKED(driver.cuGraphInstantiateWithFlags(&trial->graph, graph, 0));
  CHECKED(driver.cuGraphDestroy(graph));
}

static void launch_graph(Trial *trial) {
  for (int i = 0; i < trial->batch; i++) CHECKED(driver.cuGraphLaunch(trial->graph, trial->stream));
}

static void destroy_graph(Trial *trial) { CHECKED(driver.cuGraphExecDestroy(trial->graph)); }

static void fill_at_random(float *values, size_t bytes) {
  uint32_t state = 1;
  for (size_t i = 0; i < bytes / sizeof *values; i++) {
    state = (state * 1664525U) + 1013904223U;
    values[i] = (float)(int32_t)(state >> 10U);
  }
}

// Host memory is kept between trials, since touching or pinning it takes longer than they do.
static float *pageable_memory(size_t bytes) {
  static float *memory;
  static size_t size;
  if (bytes > size) {
    free(memory);
    memory = malloc(bytes);
    if (!memory) fail("malloc", 0);
    fill_at_random(memory, size = bytes);
  }
  return memory;
}

static float *pinned_memory(size_t bytes) {
  static void *memory;
  static size_t size;
  if (bytes > size) {
    CHECKED(driver.cuMemAllocHost(&memory, bytes));
    fill_at_random(memory, size = bytes);
  }
  return memory;
}

static float mark(int stamp, size_t index) {
  size_t value = (size_t)stamp + (index / STAMP_SPACING);
  return (float)value;
}

static void stamp(Trial *trial, int value) {
  size_t count = trial->bytes / sizeof(float);
  for (size_t i = count - 1; i < count; i -= STAMP_SPACING) trial->host[i] = mark(value, i);
}

static void check_stamps(Trial *trial) {
  size_t count = trial->bytes / sizeof(float);
  for (size_t i = count - 1; i < count; i -= STAMP_SPACING) {
    if (trial->host[i] != mark(trial->stamp, i)) fail("the check of a copy", 0);
  }
}

static void up(Trial *trial) {
  CHECKED(driver.cuMemcpyHtoD(trial->device, trial->host, trial->bytes));
}

static void down(Trial *trial) {
  CHECKED(driver.cuMemcpyDtoH(trial->host, trial->device, trial->bytes));
}

static void prepare_up(Trial *trial, float *(*memory)(size_t)) {
  static int trials;
  trial->host =
      memory(trial->bytes * trial->threads) + (trial->bytes / sizeof(float) * trial->thread);
  trial->stamp = ++trials;
  stamp(trial, trial->stamp);
}

static void prepare_down(Trial *trial, float *(*memory)(size_t)) {
  prepare_up(trial, memory);
  up(trial);
  stamp(trial, 0);
}

static void pageable_up(Trial *trial) { prepare_up(trial, pageable_memory); }
static void pageable_down(Trial *trial) { prepare_down(trial, pageable_memory); }
static void pinned_up(Trial *trial) { prepare_up(trial, pinned_memory); }
static void pinned_down(Trial *trial) { prepare_down(trial, pinned_memory); }

static void check_up(Trial *trial) {
  stamp(trial, 0);
  down(trial);
  check_stamps(trial);
}

// The three vectors lie end to end, on the host and on the device.
static void vector_add(Trial *trial) {
  size_t bytes = trial->bytes / 3;
  int n = (int)(bytes / sizeof(float));
  CUdeviceptr a = trial->device;
  CUdeviceptr b = a + bytes;
  CUdeviceptr sum = b + bytes;
  void *arguments[] = {&n, &a, &b, &sum};
  CHECKED(driver.cuMemcpyHtoD(a, trial->host, bytes));
  CHECKED(driver.cuMemcpyHtoD(b, trial->host + n, bytes));
  CHECKED(driver.cuLaunchKernel(add, (n + 255) / 256, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL));
  CHECKED(driver.cuMemcpyDtoH(trial->host + ((size_t)n * 2), sum, bytes));
}

static void check_sum(Trial *trial) {
  size_t n = trial->bytes / 3 / sizeof(float);
  const float *a = trial->host;
  for (size_t i = n - 1; i < n; i -= STAMP_SPACING) {
    if (a[(2 * n) + i] != a[i] + a[n + i]) fail("the check of a sum", 0);
  }
}

enum { TRIP_LENGTH = 1024, TRIP_BYTES = TRIP_LENGTH * sizeof(float) };

static void prepare_trip(Trial *trial) {
  CHECKED(driver.cuMemFree(trial->device));
  CHECKED(driver.cuMemAlloc(&trial->device, TRIP_BYTES));
  trial->host = pageable_memory(TRIP_BYTES);
}

static void round_trip(Trial *trial) {
  int n = TRIP_LENGTH;
  float sum[TRIP_LENGTH];
  void *arguments[] = {&n, &trial->device, &trial->device, &trial->device};
  for (int i = 0; i < trial->batch; i++) {
    CHECKED(driver.cuMemcpyHtoD(trial->device, trial->host, TRIP_BYTES));
    CHECKED(driver.cuLaunchKernel(add, n / 256, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL));
    CHECKED(driver.cuMemcpyDtoH(sum, trial->device, TRIP_BYTES));
    if (sum[i % n] != 2 * trial->host[i % n]) fail("the round trip's result is wrong", 0);
  }
}

static void *cublas;
static int (*cublas_sgemm)(void *, int, int, int, int, int, const float *, CUdeviceptr, int,
                           CUdeviceptr, int, const float *, CUdeviceptr, int);

static void open_cublas(Trial *trial) {
  pageable_up(trial);
  up(trial);
  if (cublas) return;
  const char *path = getenv("CU4J_BENCH_CUBLAS");
  void *library = path ? dlopen(path, RTLD_NOW) : NULL;
  if (!library) fail("opening cuBLAS", 0);
  int (*create)(void **) = dlsym(library, "cublasCreate_v2");
  cublas_sgemm = dlsym(library, "cublasSgemm_v2");
  if (!create || !cublas_sgemm) fail("finding cuBLAS's functions", 0);
  CHECKED(create(&cublas));
}

static void sgemm(Trial *trial) {
  const float one = 1;
  const float zero = 0;
  const int n = MATRIX_ORDER;
  CUdeviceptr a = trial->device;
  size_t bytes = trial->bytes / 3;
  CHECKED(cublas_sgemm(cublas, 0, 0, n, n, n, &one, a, n, a + bytes, n, &zero, a + (2 * bytes), n));
  CHECKED(driver.cuStreamSynchronize(NULL));
}

static const Work works[] = {
    {"ctxGetCurrent", NULL, ctx_get_current, NULL},
    {"eventRecord", NULL, event_record, NULL},
    {"launch4", NULL, launch4, NULL},
    {"launch12", NULL, launch12, NULL},
    {"allocate", NULL, allocate, NULL},
    {"allocateFromPool", NULL, allocate_from_pool, NULL},
    {"launchGraph", capture_graph, launch_graph, destroy_graph},
    {"up", pageable_up, up, check_up},
    {"down", pageable_down, down, check_stamps},
    {"pinnedUp", pinned_up, up, check_up},
    {"pinnedDown", pinned_down, down, check_stamps},
    {"vectorAdd", pageable_up, vector_add, check_sum},
    {"roundTrip", prepare_trip, round_trip, NULL},
    {"sgemm", open_cublas, sgemm, NULL},
};

const Work *works_find(const char *name) {
  for (size_t i = 0; i < sizeof works / sizeof *works; i++) {
    if (strcmp(works[i].name, name) == 0) return &works[i];
  }
  const Work *others[] = {growth_works, loop_works, decoder_works, file_works};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
    for (const Work *work = others[i]; work->name; work++) {
      if (strcmp(work->name, name) == 0) return work;
    }
  }
  return library_works_find(name);
}
