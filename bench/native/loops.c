#include "loops.h"

#include <dlfcn.h>
#include <stdlib.h>

// As in the Java class Loops.
enum { LAUNCHES = 100, BUFFERS = 7, ORDER = 16, LENGTH = ORDER * ORDER, BLAS_EVERY = 10 };
enum { CHAINS = LAUNCHES / BLAS_EVERY };

typedef struct {
  CUgraph graph;
  CUgraphExec executable;
  CUgraphNode nodes[LAUNCHES];
  int count;
} Chain;

static Chain chains[CHAINS];
static void *blas;
static int (*blas_set_stream)(void *, CUstream);
static int (*blas_sgemv)(void *, int, int, int, const float *, CUdeviceptr, int, CUdeviceptr, int,
                         const float *, CUdeviceptr, int);

typedef struct {
  int n;
  CUdeviceptr buffers[3];
  void *arguments[4];
} Turn;

static CUDA_KERNEL_NODE_PARAMS take_turn(Trial *trial, Turn *turn) {
  int number = trial->stamp = (trial->stamp + 1) % (BUFFERS * LENGTH);
  turn->n = 1 + (number % LENGTH);
  turn->arguments[0] = &turn->n;
  for (int i = 0; i < 3; i++) {
    turn->buffers[i] = trial->device + ((size_t)((number + i) % BUFFERS) * LENGTH * sizeof(float));
    turn->arguments[i + 1] = &turn->buffers[i];
  }
  return (CUDA_KERNEL_NODE_PARAMS){.func = works_add(),
                                   .gridDimX = 1,
                                   .gridDimY = 1,
                                   .gridDimZ = 1,
                                   .blockDimX = LENGTH,
                                   .blockDimY = 1,
                                   .blockDimZ = 1,
                                   .kernelParams = turn->arguments};
}

static void multiply(Trial *trial) {
  const float one = 1;
  const float zero = 0;
  Turn turn;
  take_turn(trial, &turn);
  CHECKED(blas_sgemv(blas, 0, ORDER, ORDER, &one, turn.buffers[0], ORDER, turn.buffers[1], 1, &zero,
                     turn.buffers[2], 1));
}

static void run_plainly(Trial *trial, bool with_blas) {
  for (int i = 1; i <= trial->batch * LAUNCHES; i++) {
    if (with_blas && i % BLAS_EVERY == 0) {
      multiply(trial);
    } else {
      Turn turn;
      CUfunction add = take_turn(trial, &turn).func;
      CHECKED(driver.cuLaunchKernel(add, 1, 1, 1, LENGTH, 1, 1, 0, trial->stream, turn.arguments,
                                    NULL));
    }
  }
  CHECKED(driver.cuStreamSynchronize(trial->stream));
}

static void launches(Trial *trial) { run_plainly(trial, false); }

static void launches_and_blas(Trial *trial) { run_plainly(trial, true); }

static void open_blas(Trial *trial) {
  if (!blas) {
    const char *path = getenv("CU4J_BENCH_CUBLAS");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (!library) fail("opening cuBLAS", 0);
    int (*create)(void **) = dlsym(library, "cublasCreate_v2");
    blas_set_stream = dlsym(library, "cublasSetStream_v2");
    blas_sgemv = dlsym(library, "cublasSgemv_v2");
    if (!create || !blas_set_stream || !blas_sgemv) fail("finding cuBLAS's functions", 0);
    CHECKED(create(&blas));
  }
  CHECKED(blas_set_stream(blas, trial->stream));
}

static void leave_blas(Trial *trial) {
  (void)trial;
  CHECKED(blas_set_stream(blas, NULL));
}

static Chain build_chain(Trial *trial, int count) {
  Chain chain = {.count = count};
  CHECKED(driver.cuGraphCreate(&chain.graph, 0));
  for (int i = 0; i < count; i++) {
    Turn turn;
    CUDA_KERNEL_NODE_PARAMS launch = take_turn(trial, &turn);
    CHECKED(driver.cuGraphAddKernelNode(&chain.nodes[i], chain.graph,
                                        i ? &chain.nodes[i - 1] : NULL, i > 0, &launch));
  }
  CHECKED(driver.cuGraphInstantiateWithFlags(&chain.executable, chain.graph, 0));
  return chain;
}

static void patch_and_launch(Trial *trial, const Chain *chain) {
  for (int i = 0; i < chain->count; i++) {
    Turn turn;
    CUDA_KERNEL_NODE_PARAMS launch = take_turn(trial, &turn);
    CHECKED(driver.cuGraphExecKernelNodeSetParams(chain->executable, chain->nodes[i], &launch));
  }
  CHECKED(driver.cuGraphLaunch(chain->executable, trial->stream));
}

static void destroy_chain(const Chain *chain) {
  CHECKED(driver.cuGraphExecDestroy(chain->executable));
  CHECKED(driver.cuGraphDestroy(chain->graph));
}

static void build_graph(Trial *trial) { chains[0] = build_chain(trial, LAUNCHES); }

static void patched_graph(Trial *trial) {
  for (int step = 0; step < trial->batch; step++) patch_and_launch(trial, chains);
  CHECKED(driver.cuStreamSynchronize(trial->stream));
}

static void destroy_graph(Trial *trial) {
  (void)trial;
  destroy_chain(chains);
}

static void build_graphs(Trial *trial) {
  open_blas(trial);
  for (int i = 0; i < CHAINS; i++) chains[i] = build_chain(trial, BLAS_EVERY - 1);
}

// The calls that a GpuLoop makes for such a step, with nothing around them.
static void graphs_between_blas(Trial *trial) {
  for (int i = 0; i < trial->batch * CHAINS; i++) {
    patch_and_launch(trial, &chains[i % CHAINS]);
    multiply(trial);
  }
  CHECKED(driver.cuStreamSynchronize(trial->stream));
}

static void destroy_graphs(Trial *trial) {
  for (int i = 0; i < CHAINS; i++) destroy_chain(&chains[i]);
  leave_blas(trial);
}

const Work loop_works[] = {
    {"loopLaunches", NULL, launches, NULL},
    {"loopWithBlas", open_blas, launches_and_blas, leave_blas},
    {"loopPatchedGraph", build_graph, patched_graph, destroy_graph},
    {"loopGraphsBetweenBlas", build_graphs, graphs_between_blas, destroy_graphs},
    {NULL, NULL, NULL, NULL},
};
