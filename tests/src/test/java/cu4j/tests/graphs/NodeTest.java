package cu4j.tests.graphs;

import static jcuda.driver.CUgraphConditionalNodeType.CU_GRAPH_COND_TYPE_WHILE;
import static jcuda.driver.CUgraphMem_attribute.CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT;
import static jcuda.driver.CUgraphMem_attribute.CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
import static jcuda.driver.CUgraphNodeType.CU_GRAPH_NODE_TYPE_CONDITIONAL;
import static jcuda.driver.CUgraphNodeType.CU_GRAPH_NODE_TYPE_MEMSET;
import static jcuda.driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_PRIORITY;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.CU_GRAPH_COND_ASSIGN_DEFAULT;
import static jcuda.driver.JCudaDriver.cuDeviceGetGraphMemAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGraphMemTrim;
import static jcuda.driver.JCudaDriver.cuDeviceSetGraphMemAttribute;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuGraphAddBatchMemOpNode;
import static jcuda.driver.JCudaDriver.cuGraphAddChildGraphNode;
import static jcuda.driver.JCudaDriver.cuGraphAddDependencies;
import static jcuda.driver.JCudaDriver.cuGraphAddEventRecordNode;
import static jcuda.driver.JCudaDriver.cuGraphAddEventWaitNode;
import static jcuda.driver.JCudaDriver.cuGraphAddKernelNode;
import static jcuda.driver.JCudaDriver.cuGraphAddMemAllocNode;
import static jcuda.driver.JCudaDriver.cuGraphAddMemFreeNode;
import static jcuda.driver.JCudaDriver.cuGraphAddMemcpyNode;
import static jcuda.driver.JCudaDriver.cuGraphAddNode;
import static jcuda.driver.JCudaDriver.cuGraphBatchMemOpNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphBatchMemOpNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphChildGraphNodeGetGraph;
import static jcuda.driver.JCudaDriver.cuGraphConditionalHandleCreate;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphEventRecordNodeGetEvent;
import static jcuda.driver.JCudaDriver.cuGraphEventRecordNodeSetEvent;
import static jcuda.driver.JCudaDriver.cuGraphEventWaitNodeGetEvent;
import static jcuda.driver.JCudaDriver.cuGraphEventWaitNodeSetEvent;
import static jcuda.driver.JCudaDriver.cuGraphExecBatchMemOpNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecChildGraphNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecEventRecordNodeSetEvent;
import static jcuda.driver.JCudaDriver.cuGraphExecEventWaitNodeSetEvent;
import static jcuda.driver.JCudaDriver.cuGraphExecKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecMemcpyNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecMemsetNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeCopyAttributes;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeGetAttribute;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeSetAttribute;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuGraphMemAllocNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphMemFreeNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphMemcpyNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphMemcpyNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphMemsetNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphMemsetNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphUpload;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.driver.Gate;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUDA_BATCH_MEM_OP_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMSET_NODE_PARAMS;
import jcuda.driver.CUDA_MEM_ALLOC_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphConditionalHandle;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUgraphNodeParams;
import jcuda.driver.CUkernelNodeAttrValue;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamBatchMemOpParams;
import org.junit.jupiter.api.Test;

/** Each kind of node is added, read back, changed in the graph and changed in an executable. */
class NodeTest extends GraphFixture {
  /** The graph is set to leave 2 in the memory, and the change makes that 3. */
  private void assertTwoThenThree(CUdeviceptr data, Consumer<CUgraphExec> change) {
    CUgraphExec executable = instantiate();
    run(executable);
    assertHolds(data, 2);
    write(data, 0);
    change.accept(executable);
    run(executable);
    assertHolds(data, 3);
  }

  @Test
  void kernel() {
    CUdeviceptr data = zeros(1);
    CUDA_KERNEL_NODE_PARAMS given = adding(data, 1);
    CUgraphNode node = addKernel(given);
    given.kernelParams = addArguments(data, 2);
    cuGraphKernelNodeSetParams(node, given);
    var found = filled(new CUDA_KERNEL_NODE_PARAMS(), p -> cuGraphKernelNodeGetParams(node, p));
    assertThat(found.func).isEqualTo(given.func);
    // What was read back must serve as it is, arguments included.
    cuGraphKernelNodeSetParams(node, found);
    given.kernelParams = addArguments(data, 3);
    assertTwoThenThree(data, made -> cuGraphExecKernelNodeSetParams(made, node, given));
  }

  @Test
  void kernelAttributes() {
    CUgraphNode from = addKernel(adding(zeros(1), 1));
    CUgraphNode to = addKernel(adding(zeros(1), 1));
    var value = new CUkernelNodeAttrValue();
    value.priority = -1;
    cuGraphKernelNodeSetAttribute(from, CU_LAUNCH_ATTRIBUTE_PRIORITY, value);
    cuGraphKernelNodeCopyAttributes(to, from);
    var found = new CUkernelNodeAttrValue();
    cuGraphKernelNodeGetAttribute(to, CU_LAUNCH_ATTRIBUTE_PRIORITY, found);
    assertThat(found.priority).isEqualTo(-1);
  }

  @Test
  void copy() {
    CUdeviceptr data = zeros(1);
    CUgraphNode node =
        node(n -> cuGraphAddMemcpyNode(n, graph, null, 0, rowCopy(data, ints(1), 1), context()));
    CUdeviceptr two = ints(2);
    cuGraphMemcpyNodeSetParams(node, rowCopy(data, two, 1));
    var found = filled(new CUDA_MEMCPY3D(), copy -> cuGraphMemcpyNodeGetParams(node, copy));
    assertThat(found.srcDevice).isEqualTo(two);
    assertTwoThenThree(
        data, e -> cuGraphExecMemcpyNodeSetParams(e, node, rowCopy(data, ints(3), 1), context()));
  }

  @Test
  void fill() {
    CUdeviceptr data = zeros(1);
    CUgraphNode node = addFill(graph, data, 1);
    cuGraphMemsetNodeSetParams(node, filling(data, 2));
    var found = filled(new CUDA_MEMSET_NODE_PARAMS(), p -> cuGraphMemsetNodeGetParams(node, p));
    assertThat(found.value).isEqualTo(2);
    assertThat(found.dst).isEqualTo(data);
    assertTwoThenThree(
        data, made -> cuGraphExecMemsetNodeSetParams(made, node, filling(data, 3), context()));
  }

  @Test
  void childGraph() {
    CUdeviceptr data = zeros(1);
    CUgraph child = graph();
    CUgraphNode fill = addFill(child, data, 1);
    CUgraphNode node = node(made -> cuGraphAddChildGraphNode(made, graph, null, 0, child));
    CUgraph embedded = filled(new CUgraph(), found -> cuGraphChildGraphNodeGetGraph(node, found));
    cuGraphMemsetNodeSetParams(nodesOf(embedded)[0], filling(data, 2));
    cuGraphMemsetNodeSetParams(fill, filling(data, 3));
    assertTwoThenThree(data, made -> cuGraphExecChildGraphNodeSetParams(made, node, child));
  }

  private static CUDA_BATCH_MEM_OP_NODE_PARAMS writing(CUdeviceptr data, int value) {
    var batch = new CUDA_BATCH_MEM_OP_NODE_PARAMS();
    batch.ctx = context();
    batch.count = 1;
    batch.paramArray = new CUstreamBatchMemOpParams[] {writeOperation(data, value)};
    return batch;
  }

  @Test
  void batchOfOperations() {
    CUdeviceptr data = zeros(1);
    CUgraphNode node = node(n -> cuGraphAddBatchMemOpNode(n, graph, null, 0, writing(data, 1)));
    cuGraphBatchMemOpNodeSetParams(node, writing(data, 2));
    var found = new CUDA_BATCH_MEM_OP_NODE_PARAMS();
    cuGraphBatchMemOpNodeGetParams(node, found);
    assertThat(found.paramArray).extracting(each -> each.writeValue_value).containsExactly(2);
    assertTwoThenThree(data, e -> cuGraphExecBatchMemOpNodeSetParams(e, node, writing(data, 3)));
  }

  @Test
  void anyKindThroughOneStruct() {
    CUdeviceptr data = zeros(1);
    var fill = new CUgraphNodeParams();
    fill.type = CU_GRAPH_NODE_TYPE_MEMSET;
    fill.memset.dst = data;
    fill.memset.elementSize = 4;
    fill.memset.width = fill.memset.height = 1;
    fill.memset.ctx = context();
    CUgraphNode node = node(made -> cuGraphAddNode(made, graph, null, null, 0, fill));
    fill.memset.value = 2;
    cuGraphNodeSetParams(node, fill);
    fill.memset.value = 3;
    assertTwoThenThree(data, made -> cuGraphExecNodeSetParams(made, node, fill));
  }

  @Test
  void eventRecord() {
    CUevent inGraph = event();
    CUevent inExecutable = event();
    CUgraphNode node = node(made -> cuGraphAddEventRecordNode(made, graph, null, 0, event()));
    cuGraphEventRecordNodeSetEvent(node, inGraph);
    assertThat(filled(new CUevent(), e -> cuGraphEventRecordNodeGetEvent(node, e)))
        .isEqualTo(inGraph);
    CUgraphExec executable = instantiate();
    cuGraphExecEventRecordNodeSetEvent(executable, node, inExecutable);
    cuGraphUpload(executable, stream);
    try (Gate unused = new Gate(stream)) {
      cuGraphLaunch(executable, stream);
      assertThat(cuEventQuery(inExecutable)).isEqualTo(CUDA_ERROR_NOT_READY);
      assertThat(cuEventQuery(inGraph)).isZero();
    }
    assertThat(cuEventSynchronize(inExecutable)).isZero();
  }

  @Test
  void eventWait() {
    CUevent inGraph = event();
    CUevent pending = event();
    CUgraphNode node = node(made -> cuGraphAddEventWaitNode(made, graph, null, 0, event()));
    cuGraphEventWaitNodeSetEvent(node, inGraph);
    assertThat(filled(new CUevent(), e -> cuGraphEventWaitNodeGetEvent(node, e)))
        .isEqualTo(inGraph);
    CUdeviceptr data = zeros(1);
    addKernel(adding(data, 1), node);
    CUgraphExec executable = instantiate();
    cuGraphExecEventWaitNodeSetEvent(executable, node, pending);
    CUstream other = stream();
    try (Gate unused = new Gate(other)) {
      cuEventRecord(pending, other);
      cuGraphLaunch(executable, stream);
      assertThat(cuStreamQuery(stream)).isEqualTo(CUDA_ERROR_NOT_READY);
    }
    assertHolds(data, 1);
  }

  @Test
  void allocationAndFree() {
    var request = new CUDA_MEM_ALLOC_NODE_PARAMS();
    request.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    request.poolProps.location = onDevice();
    request.bytesize = 4096;
    CUgraphNode allocation = node(made -> cuGraphAddMemAllocNode(made, graph, null, 0, request));
    CUdeviceptr scratch = request.dptr;
    CUdeviceptr result = zeros(1);
    CUgraphNode fill = addFill(graph, scratch, 8);
    cuGraphAddDependencies(graph, nodes(allocation), nodes(fill), 1);
    var keep = rowCopy(result, scratch, 1);
    CUgraphNode copy = node(n -> cuGraphAddMemcpyNode(n, graph, nodes(fill), 1, keep, context()));
    CUgraphNode free = node(made -> cuGraphAddMemFreeNode(made, graph, nodes(copy), 1, scratch));
    var found = new CUDA_MEM_ALLOC_NODE_PARAMS();
    cuGraphMemAllocNodeGetParams(allocation, found);
    assertThat(found.bytesize).isEqualTo(4096);
    assertThat(filled(new CUdeviceptr(), p -> cuGraphMemFreeNodeGetParams(free, p)))
        .isEqualTo(scratch)
        .isEqualTo(found.dptr);
    try (CUgraphExec executable = instantiate()) {
      run(executable);
    }
    assertHolds(result, 8);

    assertThat(graphMemory(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH)).isGreaterThanOrEqualTo(4096);
    cuGraphDestroy(graph);
    cuDeviceGraphMemTrim(device());
    assertThat(graphMemory(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT)).isZero();
    cuDeviceSetGraphMemAttribute(
        device(), CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH, Pointer.to(new long[1]));
    assertThat(graphMemory(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH)).isZero();
  }

  private static long graphMemory(int attribute) {
    return longFrom(bytes -> cuDeviceGetGraphMemAttribute(device(), attribute, Pointer.to(bytes)));
  }

  @Test
  void conditionalLoop() {
    var loop = new CUgraphNodeParams();
    loop.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    loop.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
    loop.conditional.size = 1;
    loop.conditional.ctx = context();
    CUgraphConditionalHandle again = loop.conditional.handle;
    cuGraphConditionalHandleCreate(again, graph, context(), 1, CU_GRAPH_COND_ASSIGN_DEFAULT);
    node(made -> cuGraphAddNode(made, graph, null, null, 0, loop));
    String source =
        """
        extern "C" __device__ void cudaGraphSetConditional(unsigned long long, unsigned);
        extern "C" __global__ void step(int *data, unsigned long long again) {
          *data *= 3;
          cudaGraphSetConditional(again, *data < 100);
        }
        """;
    CUdeviceptr data = ints(1);
    CUDA_KERNEL_NODE_PARAMS step = adding(data, 0);
    step.func = kernel(source, "step");
    step.kernelParams = Pointer.to(Pointer.to(data), Pointer.to(again));
    node(made -> cuGraphAddKernelNode(made, loop.conditional.phGraph_out[0], null, 0, step));
    run(instantiate());
    assertHolds(data, 243);
  }
}
