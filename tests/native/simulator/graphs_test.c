// What captured and built graphs compute on the simulator.
// test libraries: cu4j-simulator
#include "fixture.h"

static CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec executable;
  OK(cuGraphInstantiate(&executable, graph, 0));
  return executable;
}

static CUgraph capture_additions(CUfunction add, CUdeviceptr memory, int amount) {
  CUstream origin = new_stream(0);
  CUstream branch = new_stream(0);
  CUevent event = new_event(0);
  CUgraph graph;
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemsetD32Async(memory + 4, 0, 1, origin));
  OK(cuEventRecord(event, origin));
  OK(cuStreamWaitEvent(branch, event, 0));
  OK(launch_add(add, memory, amount, origin));
  OK(launch_add(add, memory + 4, 9, branch));
  OK(cuEventRecord(event, branch));
  OK(cuStreamWaitEvent(origin, event, 0));
  OK(cuMemcpyDtoDAsync(memory + 8, memory + 4, 4, origin));
  OK(cuStreamEndCapture(origin, &graph));
  return graph;
}

static void a_capture_forks_joins_and_replays(CUfunction add) {
  CUdeviceptr memory = new_memory(12);
  CUgraph graph = capture_additions(add, memory, 1);
  CHECK_EQUAL(0, read_int(memory));
  size_t edges = 0;
  OK(cuGraphGetEdges(graph, NULL, NULL, NULL, &edges));
  CHECK_EQUAL(4, edges);
  CUgraphExec executable = instantiate(graph);
  OK(cuGraphDestroy(graph));
  for (int i = 0; i < 20; i++) OK(cuGraphLaunch(executable, new_stream(0)));
  CUgraphExecUpdateResultInfo update;
  OK(cuGraphExecUpdate(executable, capture_additions(add, memory, 100), &update));
  OK(cuGraphLaunch(executable, NULL));
  OK(cuGraphExecDestroy(executable));
  CHECK_EQUAL(120, read_int(memory));
  CHECK_EQUAL(9, read_int(memory + 8));
}

static void built_nodes_run_in_the_order_of_their_edges(CUfunction add) {
  CUdeviceptr memory = new_memory(4);
  int amount = 2;
  CUDA_KERNEL_NODE_PARAMS launch = {add,  1,    1,   1, 1, 1, 1, 0, (void *[]){&memory, &amount},
                                    NULL, NULL, NULL};
  CUgraph child;
  CUgraph graph;
  CUgraphNode kernel;
  CUgraphNode nested;
  CUgraphNode fill;
  OK(cuGraphCreate(&child, 0));
  OK(cuGraphAddKernelNode(&kernel, child, NULL, 0, &launch));
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddChildGraphNode(&nested, graph, NULL, 0, child));
  OK(cuGraphDestroy(child));
  OK(cuGraphAddKernelNode(&kernel, graph, &nested, 1, &launch));
  OK(cuGraphAddMemsetNode(&fill, graph, NULL, 0, &(CUDA_MEMSET_NODE_PARAMS){memory, 0, 10, 4, 1, 1},
                          NULL));
  OK(cuGraphAddDependencies(graph, &fill, &nested, NULL, 1));
  CUgraph clone;
  OK(cuGraphClone(&clone, graph));
  OK(cuGraphNodeFindInClone(&kernel, kernel, clone));
  CUgraphExec executable = instantiate(clone);
  OK(cuGraphLaunch(executable, NULL));
  CHECK_EQUAL(14, read_int(memory));
  amount = 30;
  OK(cuGraphExecKernelNodeSetParams(executable, kernel, &launch));
  OK(cuGraphLaunch(executable, NULL));
  CHECK_EQUAL(42, read_int(memory));
  OK(cuGraphNodeSetEnabled(executable, kernel, 0));
  OK(cuGraphLaunch(executable, NULL));
  CHECK_EQUAL(12, read_int(memory));
  OK(cuGraphKernelNodeGetParams(kernel, &launch));
  CHECK_EQUAL(2, *(int *)launch.kernelParams[1]);
}

static void a_graph_owns_what_it_allocates(CUfunction add) {
  CUdeviceptr result = new_memory(4);
  CUstream stream = new_stream(0);
  CUdeviceptr scratch;
  CUgraph graph;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemAllocAsync(&scratch, 4, stream));
  OK(cuMemcpyDtoDAsync(scratch, result, 4, stream));
  OK(launch_add(add, scratch, 3, stream));
  OK(cuMemcpyDtoDAsync(result, scratch, 4, stream));
  OK(cuMemFreeAsync(scratch, stream));
  OK(cuStreamEndCapture(stream, &graph));
  CUgraphExec executable = instantiate(graph);
  OK(cuGraphLaunch(executable, stream));
  OK(cuGraphLaunch(executable, stream));
  CHECK_EQUAL(6, read_int(result));
  OK(cuGraphDestroy(graph));
  OK(cuGraphExecDestroy(executable));
  CHECK_EQUAL(CUDA_ERROR_NOT_FOUND, cuMemGetAddressRange(NULL, NULL, scratch));
}

static void a_user_object_outlives_launches_in_flight(void) {
  atomic_int gate = 0;
  static atomic_int destroyed;
  CUgraph graph;
  CUgraphNode node;
  CUuserObject object;
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddHostNode(&node, graph, NULL, 0, &(CUDA_HOST_NODE_PARAMS){wait_for_flag, &gate}));
  OK(cuUserObjectCreate(&object, &destroyed, count_up, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  CUgraphExec executable = instantiate(graph);
  OK(cuGraphLaunch(executable, NULL));
  OK(cuGraphDestroy(graph));
  OK(cuGraphExecDestroy(executable));
  os_sleep_microseconds(2000);
  CHECK_EQUAL(0, atomic_load(&destroyed));
  atomic_store(&gate, 1);
  wait_for_flag(&destroyed);
  CHECK_EQUAL(CUDA_ERROR_INVALID_VALUE, cuUserObjectRetain(object, 1));
}

static void replaying_over_freed_memory_is_a_fault(CUfunction add) {
  CUdeviceptr memory = new_memory(12);
  CUgraphExec executable = instantiate(capture_additions(add, memory, 1));
  OK(cuMemFree(memory));
  OK(cuGraphLaunch(executable, NULL));
  CHECK_EQUAL(CUDA_ERROR_ILLEGAL_ADDRESS, cuCtxSynchronize());
}

int main(void) {
  OK(cuInit(0));
  CUcontext context = new_context(0);
  CUfunction add = new_kernel("add");
  a_capture_forks_joins_and_replays(add);
  built_nodes_run_in_the_order_of_their_edges(add);
  a_graph_owns_what_it_allocates(add);
  a_user_object_outlives_launches_in_flight();
  replaying_over_freed_memory_is_a_fault(add);
  OK(cuCtxDestroy(context));
  return 0;
}
