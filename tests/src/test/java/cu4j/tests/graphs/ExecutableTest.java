package cu4j.tests.graphs;

import static jcuda.driver.CUgraphExecUpdateResult.CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED;
import static jcuda.driver.CUgraphExecUpdateResult.CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
import static jcuda.driver.CUgraphInstantiateResult.CUDA_GRAPH_INSTANTIATE_SUCCESS;
import static jcuda.driver.CUgraphInstantiate_flags.CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
import static jcuda.driver.CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecGetFlags;
import static jcuda.driver.JCudaDriver.cuGraphExecUpdate;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithParams;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetEnabled;
import static jcuda.driver.JCudaDriver.cuGraphNodeSetEnabled;
import static jcuda.driver.JCudaDriver.cuGraphUpload;
import static org.assertj.core.api.Assertions.assertThat;

import jcuda.driver.CUDA_GRAPH_INSTANTIATE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphNode;
import org.junit.jupiter.api.Test;

class ExecutableTest extends GraphFixture {
  @Test
  void instantiatesInEachWay() {
    CUdeviceptr data = zeros(1);
    addKernel(adding(data, 1));
    var parameters = new CUDA_GRAPH_INSTANTIATE_PARAMS();
    parameters.result_out = -1;
    run(own(new CUgraphExec(), made -> cuGraphInstantiateWithParams(made, graph, parameters)));
    assertThat(parameters.result_out).isEqualTo(CUDA_GRAPH_INSTANTIATE_SUCCESS);
    run(
        own(
            new CUgraphExec(),
            e -> cuGraphInstantiate(e, graph, new CUgraphNode(), new byte[64], 64)));
    long flags = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    CUgraphExec flagged = own(new CUgraphExec(), made -> cuGraphInstantiate(made, graph, flags));
    assertThat(longFrom(given -> cuGraphExecGetFlags(flagged, given))).isEqualTo(flags);
    cuGraphUpload(flagged, stream);
    assertHolds(data, 2);
    run(flagged);
    assertHolds(data, 3);
    cuGraphExecDestroy(flagged);
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> run(flagged));
  }

  @Test
  void leavesOutADisabledNode() {
    CUdeviceptr data = zeros(1);
    CUgraphNode node = addKernel(adding(data, 1), addKernel(adding(data, 10)));
    CUgraphExec executable = instantiate();
    cuGraphNodeSetEnabled(executable, node, 0);
    assertThat(intFrom(enabled -> cuGraphNodeGetEnabled(executable, node, enabled))).isZero();
    run(executable);
    assertHolds(data, 10);
  }

  @Test
  void saysWhyAnUpdateFailed() {
    CUdeviceptr data = zeros(1);
    addFill(graph, data, 1);
    CUgraphExec executable = instantiate();
    addFill(graph, data, 2);
    var info = new CUgraphExecUpdateResultInfo();
    int[] result = new int[1];
    int failure = CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    assertFails(failure, () -> cuGraphExecUpdate(executable, graph, info));
    assertFails(failure, () -> cuGraphExecUpdate(executable, graph, new CUgraphNode(), result));
    assertThat(info.result).isEqualTo(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
    // Driver 580's older version of the function gives the vaguer reason.
    assertThat(result[0]).isIn(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED);
  }
}
