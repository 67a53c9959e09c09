package cu4j.tests.graphs;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuGraphAddKernelNode;
import static jcuda.driver.JCudaDriver.cuGraphAddMemsetNode;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphGetNodes;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithFlags;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;

import cu4j.tests.driver.DriverFixture;
import cu4j.tests.driver.Watched;
import java.util.function.Consumer;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_MEMSET_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;

/** An empty graph and a stream, with short ways to fill and run the graph. */
abstract class GraphFixture extends DriverFixture {
  CUgraph graph;
  CUstream stream;

  @BeforeEach
  void createGraph() {
    graph = graph();
    stream = stream();
  }

  final CUgraph graph() {
    return own(new CUgraph(), made -> cuGraphCreate(made, 0));
  }

  static CUgraphNode node(Consumer<CUgraphNode> add) {
    return filled(new CUgraphNode(), add);
  }

  static CUgraphNode[] nodes(CUgraphNode... nodes) {
    return nodes;
  }

  static CUgraphNode[] nodesOf(CUgraph graph) {
    long[] count = filled(new long[1], all -> cuGraphGetNodes(graph, null, all));
    return filled(new CUgraphNode[(int) count[0]], all -> cuGraphGetNodes(graph, all, count));
  }

  final CUgraphExec instantiate() {
    return own(new CUgraphExec(), made -> cuGraphInstantiateWithFlags(made, graph, 0));
  }

  final void run(CUgraphExec executable) {
    cuGraphLaunch(executable, stream);
    cuStreamSynchronize(stream);
  }

  final CUDA_KERNEL_NODE_PARAMS adding(CUdeviceptr data, int amount) {
    var launch = new CUDA_KERNEL_NODE_PARAMS();
    launch.func = add();
    launch.gridDimX = launch.gridDimY = launch.gridDimZ = 1;
    launch.blockDimX = launch.blockDimY = launch.blockDimZ = 1;
    launch.kernelParams = addArguments(data, amount);
    return launch;
  }

  final CUgraphNode addKernel(CUDA_KERNEL_NODE_PARAMS launch, CUgraphNode... after) {
    return node(made -> cuGraphAddKernelNode(made, graph, after, after.length, launch));
  }

  static CUDA_MEMSET_NODE_PARAMS filling(CUdeviceptr data, int value) {
    var fill = new CUDA_MEMSET_NODE_PARAMS();
    fill.dst = data;
    fill.value = value;
    fill.elementSize = 4;
    fill.width = 1;
    fill.height = 1;
    return fill;
  }

  static CUgraphNode addFill(CUgraph graph, CUdeviceptr data, int value) {
    return node(
        made -> cuGraphAddMemsetNode(made, graph, null, 0, filling(data, value), context()));
  }

  /** Runs an executable twice after its graph is gone, and then destroys that too. */
  final void assertOutlivesTheGraph(Watched watched) {
    CUgraphExec executable = instantiate();
    cuGraphDestroy(graph);
    run(executable);
    watched.assertHeld();
    run(executable);
    cuGraphExecDestroy(executable);
    cuCtxSynchronize();
    watched.assertReleased();
  }
}
