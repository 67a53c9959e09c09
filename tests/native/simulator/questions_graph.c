#include "questions.h"

static CUstream captured;
static CUgraph graph;

// 1000 times the result of `call` in a fresh capture, plus the result of ending that capture.
#define DURING(mode, call) \
  (OK(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_##mode)), with_end(call))

static int with_end(CUresult result) {
  return (int)result * 1000 + (int)cuStreamEndCapture(captured, &graph);
}

static void ignore(CUstream stream, CUresult status, void *data) {
  (void)stream;
  (void)status;
  (void)data;
}

static CUresult fork_to(CUstream stream, CUevent event) {
  OK(cuEventRecord(event, captured));
  return cuStreamWaitEvent(stream, event, 0);
}

void ask_about_capture(void) {
  captured = new_stream(0);
  CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
  CUevent event = new_event(0);
  CUevent earlier = new_event(0);
  CUdeviceptr memory = new_memory(64);
  CUfunction add = new_kernel("add");
  CUdeviceptr more;
  CUmodule module;
  CUstreamCaptureStatus status;
  CUgraph empty;
  CUgraphExec executable;
  void *pinned;
  int value = 0;
  OK(cuEventRecord(earlier, other));
  OK(cuGraphCreate(&empty, 0));
  OK(cuGraphInstantiate(&executable, empty, 0));
  ASK(cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL));
  ASK(cuStreamBeginCapture(captured, (CUstreamCaptureMode)9));
  ASK(cuStreamEndCapture(captured, &graph));
  ASK(DURING(GLOBAL, cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL)));
  ASK(DURING(GLOBAL, cuMemAlloc(&more, 4)));
  ASK(DURING(THREAD_LOCAL, cuMemAlloc(&more, 4)));
  ASK(DURING(RELAXED, cuMemAlloc(&more, 4)));
  ASK(DURING(GLOBAL, cuMemFree(more)));
  ASK(DURING(RELAXED, cuMemFree(more)));
  ASK(DURING(GLOBAL, cuMemAllocHost(&pinned, 4)));
  ASK(DURING(GLOBAL, cuModuleLoadData(&module, KERNELS)));
  ASK(DURING(RELAXED, cuStreamSynchronize(captured)));
  ASK(DURING(RELAXED, cuStreamQuery(captured)));
  ASK(DURING(GLOBAL, cuStreamSynchronize(other)));
  ASK(DURING(GLOBAL, cuStreamQuery(other)));
  ASK(DURING(RELAXED, cuStreamSynchronize(other)));
  ASK(DURING(RELAXED, cuStreamSynchronize(NULL)));
  ASK(DURING(RELAXED, cuCtxSynchronize()));
  ASK(DURING(GLOBAL, cuEventQuery(earlier)));
  ASK(DURING(GLOBAL, cuEventSynchronize(earlier)));
  ASK(DURING(RELAXED, cuMemcpyDtoH(&value, memory, 4)));
  ASK(DURING(RELAXED, launch_add(add, memory, 1, NULL)));
  ASK(DURING(RELAXED, cuStreamIsCapturing(NULL, &status)));
  ASK(DURING(GLOBAL, cuMemcpyHtoDAsync(memory, &value, 4, captured)));
  ASK(DURING(GLOBAL, cuMemcpyDtoHAsync(&value, memory, 4, captured)));
  ASK(DURING(GLOBAL, cuMemcpyDtoHAsync(&value, memory, 4, other)));

  ASK(DURING(GLOBAL, cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, captured, NULL, NULL)));
  ASK(DURING(GLOBAL, cuStreamAddCallback(captured, ignore, NULL, 0)));
  ASK(DURING(GLOBAL, cuGraphLaunch(executable, captured)));
  ASK(DURING(GLOBAL, cuMemAllocAsync(&more, 4, captured)));
  ASK(DURING(GLOBAL, cuMemAllocAsync(&more, 4, other)));
  ASK(DURING(GLOBAL, cuMemFreeAsync(memory, captured)));
  ASK(DURING(GLOBAL, cuStreamWaitEvent(captured, earlier, 0)));
  ASK(DURING(RELAXED, (cuEventRecord(event, captured), cuEventQuery(event))));
  ASK(cuEventQuery(event));
  ASK(cuEventSynchronize(event));
  ASK(cuStreamWaitEvent(other, event, 0));
  ASK(DURING(GLOBAL, fork_to(other, event)));
  ASK(DURING(GLOBAL, fork_to(NULL, event)));
  ASK(DURING(GLOBAL, (fork_to(other, event), launch_add(add, memory, 1, other))));
  ASK(DURING(GLOBAL, (cuStreamQuery(captured), launch_add(add, memory, 1, captured))));
  ASK(DURING(GLOBAL, (cuStreamQuery(captured), cuStreamIsCapturing(captured, &status))));
  ASK(status);
  ASK(DURING(GLOBAL, (fork_to(other, event), cuStreamEndCapture(other, &graph))));
}

void ask_about_graphs(void) {
  CUgraph other;
  CUgraphNode first;
  CUgraphNode second;
  CUgraphNode nodes[4];
  CUgraphExec executable;
  CUgraphExecUpdateResultInfo update;
  CUuserObject object;
  CUDA_HOST_NODE_PARAMS host;
  atomic_int destroyed = 0;
  size_t count = 4;
  ASK(cuGraphCreate(&graph, 1));
  ASK(cuGraphDestroy(NULL));
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphCreate(&other, 0));
  ASK(cuGraphAddEmptyNode(&first, graph, NULL, 1));
  ASK(cuGraphAddEmptyNode(&first, graph, NULL, 0));
  ASK(cuGraphAddEmptyNode(&second, other, &first, 1));
  ASK(cuGraphAddEmptyNode(&second, graph, (CUgraphNode[]){first, first}, 2));
  ASK(cuGraphAddEmptyNode(&second, graph, &first, 1));
  ASK(cuGraphAddEventRecordNode(nodes, graph, NULL, 0, NULL));
  ASK(cuGraphHostNodeGetParams(first, &host));
  ASK(cuGraphGetNodes(graph, nodes, &count));
  ASK(count);
  ASK(cuGraphAddDependencies(graph, &first, &second, NULL, 1));
  ASK(cuGraphRemoveDependencies(graph, &second, &first, NULL, 1));
  ASK(cuGraphInstantiate(&executable, graph, 1 << 10));
  ASK(cuGraphInstantiate(&executable, graph, 0));
  ASK(cuGraphNodeSetEnabled(executable, first, 0));
  ASK(cuGraphExecUpdate(executable, other, &update));
  ASK(update.result);
  ASK(cuGraphLaunch(NULL, NULL));
  ASK(cuGraphExecDestroy(NULL));
  ASK(cuGraphAddDependencies(graph, &second, &first, NULL, 1));
  ASK(cuGraphInstantiate(&executable, graph, 0));
  ASK(cuUserObjectCreate(&object, &destroyed, count_up, 1, 0));
  ASK(cuUserObjectCreate(&object, &destroyed, count_up, 0, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  ASK(cuUserObjectCreate(&object, &destroyed, count_up, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  ASK(cuUserObjectRetain(object, 0));
  ASK(cuGraphReleaseUserObject(graph, object, 1));
}
