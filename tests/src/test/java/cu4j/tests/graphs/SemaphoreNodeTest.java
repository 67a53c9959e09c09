package cu4j.tests.graphs;

import static jcuda.driver.CUgraphNodeType.CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL;
import static jcuda.driver.CUgraphNodeType.CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT;
import static jcuda.driver.JCudaDriver.cuGraphAddExternalSemaphoresSignalNode;
import static jcuda.driver.JCudaDriver.cuGraphAddExternalSemaphoresWaitNode;
import static jcuda.driver.JCudaDriver.cuGraphExecExternalSemaphoresSignalNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecExternalSemaphoresWaitNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExternalSemaphoresSignalNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphExternalSemaphoresSignalNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExternalSemaphoresWaitNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphExternalSemaphoresWaitNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetType;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;
import jcuda.driver.CUDA_EXT_SEM_SIGNAL_NODE_PARAMS;
import jcuda.driver.CUDA_EXT_SEM_WAIT_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import org.junit.jupiter.api.Test;

/** Semaphores come only from a graphics API, so these nodes have none. */
class SemaphoreNodeTest extends GraphFixture {
  @Test
  void signal() {
    var none = new CUDA_EXT_SEM_SIGNAL_NODE_PARAMS();
    CUgraphNode node = node(n -> cuGraphAddExternalSemaphoresSignalNode(n, graph, null, 0, none));
    assertThat(intFrom(type -> cuGraphNodeGetType(node, type)))
        .isEqualTo(CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL);
    cuGraphExternalSemaphoresSignalNodeSetParams(node, none);
    var found = new CUDA_EXT_SEM_SIGNAL_NODE_PARAMS();
    found.numExtSems = 5;
    cuGraphExternalSemaphoresSignalNodeGetParams(node, found);
    assertThat(found.numExtSems).isZero();
    assertPasses(node, made -> cuGraphExecExternalSemaphoresSignalNodeSetParams(made, node, none));
  }

  @Test
  void await() {
    var none = new CUDA_EXT_SEM_WAIT_NODE_PARAMS();
    CUgraphNode node = node(n -> cuGraphAddExternalSemaphoresWaitNode(n, graph, null, 0, none));
    assertThat(intFrom(type -> cuGraphNodeGetType(node, type)))
        .isEqualTo(CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT);
    cuGraphExternalSemaphoresWaitNodeSetParams(node, none);
    var found = new CUDA_EXT_SEM_WAIT_NODE_PARAMS();
    found.numExtSems = 5;
    cuGraphExternalSemaphoresWaitNodeGetParams(node, found);
    assertThat(found.numExtSems).isZero();
    assertPasses(node, made -> cuGraphExecExternalSemaphoresWaitNodeSetParams(made, node, none));
  }

  private void assertPasses(CUgraphNode node, Consumer<CUgraphExec> change) {
    CUdeviceptr data = zeros(1);
    addKernel(adding(data, 1), node);
    run(filled(instantiate(), change));
    assertHolds(data, 1);
  }
}
