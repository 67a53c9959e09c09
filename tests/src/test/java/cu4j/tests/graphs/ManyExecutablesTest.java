package cu4j.tests.graphs;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuGraphAddHostNode;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphExecUpdate;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithFlags;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.internal.memory.Kept;
import cu4j.tests.driver.Watched;
import cu4j.tests.faults.Hold;
import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import cu4j.tests.sweep.LegalProgram;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUcontext;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphNode;
import org.junit.jupiter.api.Test;

/** After thousands of executables, the next ones keep their callbacks without user objects. */
@OnDevice
class ManyExecutablesTest {
  @Test
  void callbacksLastAsLongAsTheyDidBefore() {
    assertThat(ChildJvm.of(ManyExecutablesTest.class).run().assertSuccess()).contains("all held");
  }

  public static void main(String[] arguments) {
    TestDevice.makeCurrent();
    LegalProgram.makeManyExecutables();
    Watched.eventually("nothing is kept", () -> Kept.count() == 0);
    launchesInFlightOutliveAnUpdateAndADestroy();
    theGraphOutlivesItsExecutableAndAFailedUpdate();
    anExecutableLetsGoWithItsContext();
    Watched.eventually("nothing is kept", () -> Kept.count() == 0);
    System.out.println("all held");
  }

  private static CUgraph calling(Watched... callbacks) {
    CUgraph graph = new CUgraph();
    cuGraphCreate(graph, 0);
    for (Watched watched : callbacks) {
      var call = new CUDA_HOST_NODE_PARAMS();
      call.fn = watched::hear;
      call.userData = watched.payload("called");
      cuGraphAddHostNode(new CUgraphNode(), graph, null, 0, call);
    }
    return graph;
  }

  private static CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec executable = new CUgraphExec();
    cuGraphInstantiateWithFlags(executable, graph, 0);
    return executable;
  }

  private static void launchesInFlightOutliveAnUpdateAndADestroy() {
    Watched old = new Watched();
    Watched next = new Watched();
    CUgraph first = calling(old);
    CUgraph second = calling(next);
    CUgraphExec executable = instantiate(first);
    assertThat(Kept.count()).as("two callbacks, and the executable's share of one").isEqualTo(3);
    first.close();
    try (Hold hold = new Hold()) {
      cuGraphLaunch(executable, hold.stream);
      cuGraphExecUpdate(executable, second, new CUgraphExecUpdateResultInfo());
      second.close();
      cuGraphLaunch(executable, hold.stream);
      executable.close();
      old.assertHeld();
      next.assertHeld();
    }
    assertThat(old.calls()).containsExactly("called");
    assertThat(next.calls()).containsExactly("called");
    old.assertReleased();
    next.assertReleased();
  }

  private static void theGraphOutlivesItsExecutableAndAFailedUpdate() {
    Watched watched = new Watched();
    try (CUgraph graph = calling(watched);
        CUgraph larger = calling(new Watched(), new Watched());
        CUgraphExec other = instantiate(larger)) {
      instantiate(graph).close();
      assertThatThrownBy(() -> cuGraphExecUpdate(other, graph, new CUgraphExecUpdateResultInfo()))
          .hasMessageContaining("CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE");
      watched.assertHeld();
      try (CUgraphExec executable = instantiate(graph)) {
        cuGraphLaunch(executable, null);
        cuCtxSynchronize();
      }
    }
    assertThat(watched.calls()).containsExactly("called");
    watched.assertReleased();
  }

  private static void anExecutableLetsGoWithItsContext() {
    Watched watched = new Watched();
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, TestDevice.device());
    try (CUgraph graph = calling(watched)) {
      instantiate(graph);
    }
    watched.assertHeld();
    cuCtxDestroy(context);
    watched.assertReleased();
  }
}
