package cu4j.tests.graphs;

import static jcuda.driver.CUuserObjectRetain_flags.CU_GRAPH_USER_OBJECT_MOVE;
import static jcuda.driver.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
import static jcuda.driver.JCudaDriver.cuGraphAddChildGraphNode;
import static jcuda.driver.JCudaDriver.cuGraphAddHostNode;
import static jcuda.driver.JCudaDriver.cuGraphClone;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecUpdate;
import static jcuda.driver.JCudaDriver.cuGraphHostNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphReleaseUserObject;
import static jcuda.driver.JCudaDriver.cuGraphRetainUserObject;
import static jcuda.driver.JCudaDriver.cuUserObjectCreate;
import static jcuda.driver.JCudaDriver.cuUserObjectRelease;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.driver.Watched;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUuserObject;
import org.junit.jupiter.api.Test;

/** What a graph may call is held as long as the graph, its clones or its executables. */
class GraphCallbackTest extends GraphFixture {
  private final Watched watched = new Watched();

  private CUDA_HOST_NODE_PARAMS calling(String payload) {
    var call = new CUDA_HOST_NODE_PARAMS();
    call.fn = watched::hear;
    call.userData = watched.payload(payload);
    return call;
  }

  private CUgraphNode addHostNode(String payload) {
    return node(made -> cuGraphAddHostNode(made, graph, null, 0, calling(payload)));
  }

  @Test
  void aHostNodeRunsAtEachLaunch() {
    CUgraphNode node = addHostNode("old");
    cuGraphHostNodeSetParams(node, calling("new"));
    assertThat(
            ""
                + filled(new CUDA_HOST_NODE_PARAMS(), p -> cuGraphHostNodeGetParams(node, p))
                    .userData)
        .isEqualTo("new");
    assertOutlivesTheGraph(watched);
    assertThat(watched.calls()).containsExactly("new", "new");
  }

  @Test
  void aCloneHoldsItsOriginalsHostNode() {
    addHostNode("cloned");
    CUgraph original = graph;
    graph = own(new CUgraph(), made -> cuGraphClone(made, original));
    cuGraphDestroy(original);
    assertOutlivesTheGraph(watched);
    assertThat(watched.calls()).containsExactly("cloned", "cloned");
  }

  @Test
  void aParentHoldsItsChildsHostNode() {
    addHostNode("child");
    CUgraph child = graph;
    graph = graph();
    node(made -> cuGraphAddChildGraphNode(made, graph, null, 0, child));
    cuGraphDestroy(child);
    assertOutlivesTheGraph(watched);
    assertThat(watched.calls()).containsExactly("child", "child");
  }

  @Test
  void anExecutableHoldsACallbackOfItsOwn() {
    CUgraphNode node = addHostNode("graph's");
    CUgraphExec executable = instantiate();
    cuGraphExecHostNodeSetParams(executable, node, calling("executable's"));
    watched.assertHeld();
    run(executable);
    assertThat(watched.calls()).containsExactly("executable's");
    cuGraphExecDestroy(executable);
    watched.assertReleased();
  }

  @Test
  void anUpdateBringsTheOtherGraphsCallback() {
    addHostNode("first");
    CUgraphExec executable = instantiate();
    graph = graph();
    addHostNode("second");
    cuGraphExecUpdate(executable, graph, new CUgraphExecUpdateResultInfo());
    cuGraphDestroy(graph);
    watched.assertHeld();
    run(executable);
    assertThat(watched.calls()).containsExactly("second");
    cuGraphExecDestroy(executable);
    watched.assertReleased();
  }

  private CUuserObject userObject() {
    int flags = CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
    return filled(
        new CUuserObject(),
        made -> cuUserObjectCreate(made, watched.payload("ended"), watched::hear, 1, flags));
  }

  @Test
  void aUserObjectThatMovedToAGraphEndsWithTheExecutable() {
    addFill(graph, zeros(1), 1);
    cuGraphRetainUserObject(graph, userObject(), 1, CU_GRAPH_USER_OBJECT_MOVE);
    assertOutlivesTheGraph(watched);
    assertThat(watched.calls()).containsExactly("ended");
  }

  @Test
  void aUserObjectEndsWhenTheGraphLetsGo() {
    CUuserObject object = userObject();
    cuGraphRetainUserObject(graph, object, 1, 0);
    cuUserObjectRelease(object, 1);
    watched.assertHeld();
    cuGraphReleaseUserObject(graph, object, 1);
    watched.assertReleased();
    assertThat(watched.calls()).containsExactly("ended");
  }
}
