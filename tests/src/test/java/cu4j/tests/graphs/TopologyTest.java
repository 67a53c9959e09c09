package cu4j.tests.graphs;

import static cu4j.tests.support.OutOfScope.CLUSTERS;
import static jcuda.driver.CUgraphDependencyType.CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
import static jcuda.driver.CUgraphNodeType.CU_GRAPH_NODE_TYPE_EMPTY;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
import static jcuda.driver.JCudaDriver.cuGraphAddDependencies;
import static jcuda.driver.JCudaDriver.cuGraphAddEmptyNode;
import static jcuda.driver.JCudaDriver.cuGraphClone;
import static jcuda.driver.JCudaDriver.cuGraphDebugDotPrint;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphDestroyNode;
import static jcuda.driver.JCudaDriver.cuGraphGetEdges;
import static jcuda.driver.JCudaDriver.cuGraphGetRootNodes;
import static jcuda.driver.JCudaDriver.cuGraphNodeFindInClone;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetDependencies;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetDependentNodes;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetType;
import static jcuda.driver.JCudaDriver.cuGraphRemoveDependencies;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import java.nio.file.Path;
import java.util.List;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphEdgeData;
import jcuda.driver.CUgraphNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyTest extends GraphFixture {
  private CUgraphNode empty(CUgraphNode... after) {
    return node(made -> cuGraphAddEmptyNode(made, graph, after, after.length));
  }

  private long edgeCount() {
    return filled(new long[1], count -> cuGraphGetEdges(graph, null, null, count))[0];
  }

  @Test
  void addsListsAndRemovesEdges() {
    CUgraphNode first = empty();
    CUgraphNode second = empty();
    cuGraphAddDependencies(graph, nodes(first), nodes(second), 1);
    CUgraphNode[] from = new CUgraphNode[1];
    CUgraphNode[] to = new CUgraphNode[1];
    long[] one = {1};
    cuGraphGetEdges(graph, from, to, one);
    assertThat(List.of(from[0], to[0])).containsExactly(first, second);
    assertThat(filled(new CUgraphNode[1], roots -> cuGraphGetRootNodes(graph, roots, one)))
        .containsExactly(first);
    assertThat(filled(new CUgraphNode[1], all -> cuGraphNodeGetDependencies(second, all, one)))
        .containsExactly(first);
    assertThat(filled(new CUgraphNode[1], all -> cuGraphNodeGetDependentNodes(first, all, one)))
        .containsExactly(second);
    cuGraphRemoveDependencies(graph, from, to, 1);
    assertThat(edgeCount()).isZero();
  }

  private void assertKeepsEdgeData(CUgraphEdgeData given) {
    CUgraphNode[] from = nodes(addKernel(adding(zeros(1), 1)));
    CUgraphNode[] to = nodes(addKernel(adding(zeros(1), 1)));
    CUgraphEdgeData[] data = {given};
    cuGraphAddDependencies(graph, from, to, data, 1);
    long[] one = {1};
    CUgraphNode[] ends = new CUgraphNode[1];
    assertThat(
            List.of(
                filled(new CUgraphEdgeData[1], d -> cuGraphGetEdges(graph, from, to, d, one)),
                filled(
                    new CUgraphEdgeData[1], d -> cuGraphNodeGetDependencies(to[0], ends, d, one)),
                filled(
                    new CUgraphEdgeData[1],
                    d -> cuGraphNodeGetDependentNodes(from[0], ends, d, one))))
        .allSatisfy(found -> assertThat(found[0]).usingRecursiveComparison().isEqualTo(given));
    cuGraphRemoveDependencies(graph, from, to, data, 1);
    assertThat(edgeCount()).isZero();
  }

  @Test
  void keepsAPlainEdgesData() {
    assertKeepsEdgeData(new CUgraphEdgeData());
  }

  @Test
  @NotOnSimulator(CLUSTERS)
  void keepsAProgrammaticEdgesData() {
    var early = new CUgraphEdgeData();
    early.from_port = (byte) CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
    early.type = (byte) CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
    assertKeepsEdgeData(early);
  }

  @Test
  void aCloneOutlivesChangesToItsOriginal() {
    CUgraphNode kept = empty();
    CUgraphNode dropped = empty(kept);
    CUgraph clone = own(new CUgraph(), made -> cuGraphClone(made, graph));
    CUgraphNode twin = node(found -> cuGraphNodeFindInClone(found, dropped, clone));
    cuGraphDestroyNode(dropped);
    assertThat(nodesOf(graph)).containsExactly(kept);
    cuGraphDestroy(graph);
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuGraphNodeGetType(kept, new int[1]));
    assertThat(nodesOf(clone)).hasSize(2).contains(twin);
    assertThat(intFrom(type -> cuGraphNodeGetType(twin, type))).isEqualTo(CU_GRAPH_NODE_TYPE_EMPTY);
  }

  @Test
  void printsItself(@TempDir Path folder) {
    empty(addKernel(adding(zeros(1), 1)));
    Path file = folder.resolve("graph.dot");
    cuGraphDebugDotPrint(graph, file.toString(), 0);
    assertThat(file).content().contains("digraph", "add", "->");
  }
}
