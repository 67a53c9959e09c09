// A graph's nodes and edges.
#include "graph.h"

typedef struct {
  Work work;
  Graph *graph;
} ChildWork;

static void close_node(void *object) {
  Node *node = object;
  object_release(node->work);
  list_free(&node->dependencies);
}

static void close_graph(void *object) {
  Graph *graph = object;
  for (size_t i = 0; i < graph->nodes.count; i++) object_destroy(graph->nodes.items[i]);
  list_free(&graph->nodes);
  objects_release(&graph->user_objects);
}

static void dispose_child(void *object) { object_destroy(((ChildWork *)object)->graph); }

const Class NODE = {"graph node", CUDA_ERROR_INVALID_VALUE, close_node, NULL};
const Class GRAPH = {"graph", CUDA_ERROR_INVALID_VALUE, close_graph, NULL};
static const WorkClass CHILD = {
    {.name = "child graph", .dispose = dispose_child}, CU_GRAPH_NODE_TYPE_GRAPH, NULL, false};

Graph *graph_create(void) { return object_publish(&GRAPH, sizeof(Graph), NULL); }

CUresult child_graph_work(CUgraph graph,
                          Work **work) {  // NOLINT(misc-no-recursion): as deep as graphs nest
  FIND(Graph, original, GRAPH, graph);
  Graph *clone = NULL;
  TRY(graph_clone(original, &clone));
  clone->embedded = true;
  ChildWork *child = object_new(&CHILD.class, sizeof *child, NULL);
  if (!child) object_destroy(clone);
  ALLOCATED(child);
  child->graph = clone;
  *work = &child->work;
  return CUDA_SUCCESS;
}

Graph *child_graph_of(const Work *work) {
  return work_class(work) == &CHILD ? ((const ChildWork *)work)->graph : NULL;
}

CUresult graph_check_nodes(const Graph *graph, const CUgraphNode *nodes, size_t count) {
  REQUIRE(count == 0 || nodes, "The array of nodes must not be NULL");
  for (size_t i = 0; i < count; i++) {
    FIND(Node, node, NODE, nodes[i]);
    REQUIRE(node->graph == graph, "Node %zu belongs to another graph", i);
  }
  return CUDA_SUCCESS;
}

CUresult graph_check_edge_data(const CUgraphEdgeData *data, size_t count) {
  for (size_t i = 0; data && i < count; i++) {
    if (data[i].from_port || data[i].to_port || data[i].type) {
      return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator has plain edges only");
    }
  }
  return CUDA_SUCCESS;
}

static CUresult connect(Node *node, const CUgraphNode *dependencies, size_t count) {
  for (size_t i = 0; i < count; i++) {
    Node *dependency = object_find(&NODE, dependencies[i]);
    REQUIRE(!list_contains(&node->dependencies, dependency), "Dependency %zu is a duplicate", i);
    ALLOCATED(list_add(&node->dependencies, dependency));
  }
  ALLOCATED(list_add(&node->graph->nodes, node));
  return CUDA_SUCCESS;
}

CUresult graph_add(Graph *graph, Work *work, const CUgraphNode *dependencies, size_t count,
                   CUgraphNode *node) {
  REQUIRE(node, "The result must not be NULL");
  TRY(graph_check_nodes(graph, dependencies, count));
  Node *made = object_publish(&NODE, sizeof *made, NULL);
  ALLOCATED(made);
  made->graph = graph;
  made->work = object_retain(work);
  made->index = graph->nodes.count;
  CUresult result = connect(made, dependencies, count);
  if (result == CUDA_SUCCESS) {
    *node = made->object.handle;
  } else {
    object_destroy(made);
  }
  return result;
}

static CUresult copy_nodes(const Graph *graph, Graph *clone) {  // NOLINT(misc-no-recursion)
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    const Graph *child = child_graph_of(node->work);
    OWNED(Work, work) = child ? NULL : object_retain(node->work);
    if (child) TRY(child_graph_work(child->object.handle, &work));
    CUgraphNode handle;
    TRY(graph_add(clone, work, NULL, 0, &handle));
    Node *copy = clone->nodes.items[i];
    copy->original = node->object.handle;
    copy->hints = node->hints;
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const List *dependencies = &((const Node *)graph->nodes.items[i])->dependencies;
    for (size_t k = 0; k < dependencies->count; k++) {
      size_t index = ((const Node *)dependencies->items[k])->index;
      ALLOCATED(
          list_add(&((Node *)clone->nodes.items[i])->dependencies, clone->nodes.items[index]));
    }
  }
  return user_objects_copy(&clone->user_objects, &graph->user_objects);
}

CUresult graph_clone(const Graph *graph, Graph **clone) {  // NOLINT(misc-no-recursion)
  *clone = graph_create();
  ALLOCATED(*clone);
  CUresult result = copy_nodes(graph, *clone);
  if (result != CUDA_SUCCESS) object_destroy(*clone);
  return result;
}

static bool mark(Node *node, List *pending) {
  if (!node || node->marked) return true;
  node->marked = true;
  return list_add(pending, node);
}

CUresult graph_mark_ancestors(const Graph *graph, const List *handles) {
  for (size_t i = 0; i < graph->nodes.count; i++) ((Node *)graph->nodes.items[i])->marked = false;
  __attribute__((cleanup(list_free))) List pending = {0};
  for (size_t i = 0; i < handles->count; i++)
    ALLOCATED(mark(object_find(&NODE, handles->items[i]), &pending));
  while (pending.count > 0) {
    const List *dependencies = &((const Node *)pending.items[--pending.count])->dependencies;
    for (size_t i = 0; i < dependencies->count; i++)
      ALLOCATED(mark(dependencies->items[i], &pending));
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags) {
  ENTER();
  NOT_NULL(phGraph);
  REQUIRE(flags == 0, "flags must be 0");
  Graph *graph = graph_create();
  ALLOCATED(graph);
  *phGraph = graph->object.handle;
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  ENTER();
  FIND(Graph, graph, GRAPH, hGraph);
  REQUIRE(!graph->embedded, "The graph belongs to a child graph node");
  if (graph->being_captured) return fail(CUDA_ERROR_ILLEGAL_STATE, "The graph is being captured");
  object_destroy(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *phGraphClone, CUgraph originalGraph) {
  ENTER();
  NOT_NULL(phGraphClone);
  FIND(Graph, graph, GRAPH, originalGraph);
  Graph *clone = NULL;
  TRY(graph_clone(graph, &clone));
  *phGraphClone = clone->object.handle;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *phNode, CUgraphNode hOriginalNode,
                                CUgraph hClonedGraph) {
  ENTER();
  NOT_NULL(phNode);
  FIND(Node, original, NODE, hOriginalNode);
  FIND(Graph, clone, GRAPH, hClonedGraph);
  for (size_t i = 0; i < clone->nodes.count; i++) {
    const Node *node = clone->nodes.items[i];
    if (node->original != hOriginalNode) continue;
    *phNode = node->object.handle;
    return CUDA_SUCCESS;
  }
  return fail(CUDA_ERROR_INVALID_VALUE, "The graph has no clone of that node");
}

CUresult cuGraphDestroyNode(CUgraphNode hNode) {
  ENTER();
  FIND(Node, node, NODE, hNode);
  if (node->graph->being_captured)
    return fail(CUDA_ERROR_ILLEGAL_STATE, "The graph is being captured");
  List *nodes = &node->graph->nodes;
  list_remove_at(nodes, node->index);
  for (size_t i = 0; i < nodes->count; i++) {
    Node *other = nodes->items[i];
    other->index = i;
    list_remove(&other->dependencies, node);
  }
  object_destroy(node);
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type) {
  ENTER();
  FIND(Node, node, NODE, hNode);
  NOT_NULL(type);
  *type = work_class(node->work)->node_type;
  return CUDA_SUCCESS;
}

// The answer to a query. With no array it only counts; an array's unused entries become NULL.
typedef struct {
  CUgraphNode *nodes;
  size_t capacity;
  size_t count;
} Answer;

static CUresult begin_answer(Answer *answer, CUgraphNode *nodes, CUgraphEdgeData *data,
                             const size_t *count) {
  REQUIRE(count, "The count must not be NULL");
  REQUIRE(nodes || !data, "Edge data needs the array of nodes");
  *answer = (Answer){nodes, nodes ? *count : SIZE_MAX, 0};
  for (size_t i = 0; nodes && i < *count; i++) nodes[i] = NULL;
  if (data) memset(data, 0, *count * sizeof *data);
  return CUDA_SUCCESS;
}

static void answer_with(Answer *answer, const Node *node) {
  if (answer->count == answer->capacity) return;
  if (answer->nodes) answer->nodes[answer->count] = node->object.handle;
  answer->count++;
}

static CUresult list_nodes(CUgraph handle, CUgraphNode *nodes, size_t *count, bool roots_only) {
  ENTER();
  FIND(Graph, graph, GRAPH, handle);
  Answer answer;
  TRY(begin_answer(&answer, nodes, NULL, count));
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    if (!roots_only || node->dependencies.count == 0) answer_with(&answer, node);
  }
  *count = answer.count;
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes) {
  return list_nodes(hGraph, nodes, numNodes, false);
}

CUresult cuGraphGetRootNodes(CUgraph hGraph, CUgraphNode *rootNodes, size_t *numRootNodes) {
  return list_nodes(hGraph, rootNodes, numRootNodes, true);
}

CUresult cuGraphGetEdges_v2(CUgraph hGraph, CUgraphNode *from, CUgraphNode *to,
                            CUgraphEdgeData *edgeData, size_t *numEdges) {
  ENTER();
  FIND(Graph, graph, GRAPH, hGraph);
  REQUIRE(!from == !to, "from and to must both be given, or neither");
  Answer sources;
  Answer targets;
  TRY(begin_answer(&sources, from, edgeData, numEdges));
  TRY(begin_answer(&targets, to, NULL, numEdges));
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    for (size_t k = 0; k < node->dependencies.count; k++) {
      answer_with(&sources, node->dependencies.items[k]);
      answer_with(&targets, node);
    }
  }
  *numEdges = sources.count;
  return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges(CUgraph hGraph, CUgraphNode *from, CUgraphNode *to, size_t *numEdges) {
  return cuGraphGetEdges_v2(hGraph, from, to, NULL, numEdges);
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode hNode, CUgraphNode *dependencies,
                                       CUgraphEdgeData *edgeData, size_t *numDependencies) {
  ENTER();
  FIND(Node, node, NODE, hNode);
  Answer answer;
  TRY(begin_answer(&answer, dependencies, edgeData, numDependencies));
  for (size_t i = 0; i < node->dependencies.count; i++)
    answer_with(&answer, node->dependencies.items[i]);
  *numDependencies = answer.count;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetDependencies(CUgraphNode hNode, CUgraphNode *dependencies,
                                    size_t *numDependencies) {
  return cuGraphNodeGetDependencies_v2(hNode, dependencies, NULL, numDependencies);
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode hNode, CUgraphNode *dependentNodes,
                                         CUgraphEdgeData *edgeData, size_t *numDependentNodes) {
  ENTER();
  FIND(Node, node, NODE, hNode);
  Answer answer;
  TRY(begin_answer(&answer, dependentNodes, edgeData, numDependentNodes));
  for (size_t i = 0; i < node->graph->nodes.count; i++) {
    const Node *other = node->graph->nodes.items[i];
    if (list_contains(&other->dependencies, node)) answer_with(&answer, other);
  }
  *numDependentNodes = answer.count;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode hNode, CUgraphNode *dependentNodes,
                                      size_t *numDependentNodes) {
  return cuGraphNodeGetDependentNodes_v2(hNode, dependentNodes, NULL, numDependentNodes);
}

static CUresult change_edges(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                             const CUgraphEdgeData *data, size_t count, bool add) {
  ENTER();
  FIND(Graph, graph, GRAPH, handle);
  TRY(graph_check_nodes(graph, from, count));
  TRY(graph_check_nodes(graph, to, count));
  TRY(graph_check_edge_data(data, count));
  for (size_t i = 0; i < count; i++) {
    Node *source = object_find(&NODE, from[i]);
    List *dependencies = &((Node *)object_find(&NODE, to[i]))->dependencies;
    if (add) {
      REQUIRE(from[i] != to[i] && !list_contains(dependencies, source),
              "Edge %zu is a loop or exists already", i);
      ALLOCATED(list_add(dependencies, source));
    } else {
      REQUIRE(list_remove(dependencies, source), "Edge %zu does not exist", i);
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphAddDependencies_v2(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edgeData, size_t numDependencies) {
  return change_edges(hGraph, from, to, edgeData, numDependencies, true);
}

CUresult cuGraphAddDependencies(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                size_t numDependencies) {
  return change_edges(hGraph, from, to, NULL, numDependencies, true);
}

CUresult cuGraphRemoveDependencies_v2(CUgraph hGraph, const CUgraphNode *from,
                                      const CUgraphNode *to, const CUgraphEdgeData *edgeData,
                                      size_t numDependencies) {
  return change_edges(hGraph, from, to, edgeData, numDependencies, false);
}

CUresult cuGraphRemoveDependencies(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                   size_t numDependencies) {
  return change_edges(hGraph, from, to, NULL, numDependencies, false);
}
