package cu4j.tests.graphs;

import static jcuda.driver.CUgraphExecUpdateResult.CU_GRAPH_EXEC_UPDATE_SUCCESS;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE;
import static jcuda.driver.CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_NONE;
import static jcuda.driver.CUstreamUpdateCaptureDependencies_flags.CU_STREAM_SET_CAPTURE_DEPENDENCIES;
import static jcuda.driver.JCudaDriver.cuGraphExecUpdate;
import static jcuda.driver.JCudaDriver.cuGraphGetRootNodes;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamBeginCaptureToGraph;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamGetCaptureInfo;
import static jcuda.driver.JCudaDriver.cuStreamIsCapturing;
import static jcuda.driver.JCudaDriver.cuStreamUpdateCaptureDependencies;
import static jcuda.driver.JCudaDriver.cuThreadExchangeStreamCaptureMode;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.driver.Watched;
import java.util.List;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphEdgeData;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphNode;
import org.junit.jupiter.api.Test;

class CaptureTest extends GraphFixture {
  private static final int MODE = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;

  private CUgraph capture(Runnable work) {
    var captured = new CUgraph();
    cuStreamBeginCapture(stream, MODE);
    try {
      work.run();
    } finally {
      own(captured, made -> cuStreamEndCapture(stream, made));
    }
    return captured;
  }

  @Test
  void updatesAnExecutableFromANewCapture() {
    CUfunction add = add();
    CUdeviceptr data = zeros(2);
    graph = capture(() -> launch(add, 2, stream, addArguments(data, 1)));
    assertHolds(data, 0, 0);
    CUgraphExec executable = instantiate();
    run(executable);
    var info = new CUgraphExecUpdateResultInfo();
    info.result = -1;
    cuGraphExecUpdate(
        executable, capture(() -> launch(add, 1, stream, addArguments(data, 10))), info);
    assertThat(info.result).isEqualTo(CU_GRAPH_EXEC_UPDATE_SUCCESS);
    run(executable);
    assertThat(intFrom(result -> cuGraphExecUpdate(executable, graph, new CUgraphNode(), result)))
        .isEqualTo(CU_GRAPH_EXEC_UPDATE_SUCCESS);
    run(executable);
    assertHolds(data, 12, 2);
  }

  @Test
  void describesACaptureInEachForm() {
    CUdeviceptr data = zeros(1);
    assertThat(intFrom(status -> cuStreamIsCapturing(stream, status)))
        .isEqualTo(CU_STREAM_CAPTURE_STATUS_NONE);
    long[] ids = new long[1];
    long[] count = new long[1];
    var growing = new CUgraph();
    CUgraphNode[][] last = new CUgraphNode[1][];
    CUgraphNode[][] lastWithEdges = new CUgraphNode[1][];
    CUgraphEdgeData[][] edges = new CUgraphEdgeData[1][];
    CUgraph captured =
        capture(
            () -> {
              cuMemsetD32Async(data, 1, 1, stream);
              assertThat(
                      List.of(
                          intFrom(status -> cuStreamIsCapturing(stream, status)),
                          intFrom(status -> cuStreamGetCaptureInfo(stream, status, ids)),
                          intFrom(
                              s -> cuStreamGetCaptureInfo(stream, s, null, growing, last, count)),
                          intFrom(
                              s ->
                                  cuStreamGetCaptureInfo(
                                      stream, s, null, null, lastWithEdges, edges, count))))
                  .containsOnly(CU_STREAM_CAPTURE_STATUS_ACTIVE);
            });
    assertThat(ids[0]).isPositive();
    assertThat(growing).isEqualTo(captured);
    assertThat(last[0]).hasSize(1).isEqualTo(nodesOf(captured)).isEqualTo(lastWithEdges[0]);
    assertThat(edges[0]).hasSize(1);
  }

  @Test
  void forgetsItsDependenciesWhenTold() {
    CUdeviceptr data = zeros(2);
    CUgraph captured =
        capture(
            () -> {
              cuMemsetD32Async(data, 1, 1, stream);
              cuStreamUpdateCaptureDependencies(
                  stream, null, null, 0, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
              cuMemsetD32Async(data.withByteOffset(4), 2, 1, stream);
              var growing = new CUgraph();
              cuStreamGetCaptureInfo(stream, new int[1], null, growing, null, null);
              // A capture must end with all of its branches joined.
              cuStreamUpdateCaptureDependencies(
                  stream, nodesOf(growing), null, 2, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
            });
    assertThat(filled(new long[1], n -> cuGraphGetRootNodes(captured, null, n))).containsExactly(2);
  }

  @Test
  void capturesIntoAGraphThatExists() {
    CUfunction add = add();
    CUdeviceptr data = zeros(1);
    cuStreamBeginCaptureToGraph(stream, graph, nodes(addFill(graph, data, 40)), null, 1, MODE);
    launch(add, 1, stream, addArguments(data, 2));
    assertThat(filled(new CUgraph(), ended -> cuStreamEndCapture(stream, ended))).isEqualTo(graph);
    run(instantiate());
    assertHolds(data, 42);
  }

  @Test
  void exchangesTheThreadsMode() {
    int[] mode = {CU_STREAM_CAPTURE_MODE_RELAXED};
    cuThreadExchangeStreamCaptureMode(mode);
    assertThat(mode).containsExactly(CU_STREAM_CAPTURE_MODE_GLOBAL);
    cuThreadExchangeStreamCaptureMode(mode);
    assertThat(mode).containsExactly(CU_STREAM_CAPTURE_MODE_RELAXED);
  }

  @Test
  void aCapturedHostFunctionLivesAsLongAsItsExecutable() {
    var watched = new Watched();
    graph = capture(() -> cuLaunchHostFunc(stream, watched::hear, watched.payload("again")));
    assertOutlivesTheGraph(watched);
    assertThat(watched.calls()).containsExactly("again", "again");
  }
}
