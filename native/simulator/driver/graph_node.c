// Each kind of graph node: adding one, reading it, and changing it in a graph or an executable.
#include "graph.h"
#include "module.h"

// What describes one node of any kind.
typedef struct {
  CUgraphNodeType type;
  const void *parameters;  // the type's struct, or its event or graph
  CUcontext context;
  bool cooperative;
} Recipe;

static CUresult make_work(Recipe recipe, Work **work) {
  Context *context = NULL;
  if (recipe.context) TRY(context_find(recipe.context, &context));
  switch (recipe.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return kernel_work(recipe.parameters, context, recipe.cooperative, work);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copy_work(recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return fill_work(recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_HOST:
      return host_work(recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return child_graph_work((CUgraph)recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return empty_work(work);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return batch_work(recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return allocation_work((CUDA_MEM_ALLOC_NODE_PARAMS *)recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return free_work(*(const CUdeviceptr *)recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return event_work(recipe.type, (CUevent)recipe.parameters, work);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator has no semaphore or conditional nodes");
    default:
      return fail(CUDA_ERROR_INVALID_VALUE, "Unknown node type %d", recipe.type);
  }
}

#define RECIPE(type, parameters, context) \
  ((Recipe){CU_GRAPH_NODE_TYPE_##type, parameters, context, false})

static CUresult add(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies,
                    size_t count, Recipe recipe) {
  ENTER();
  FIND(Graph, graph, GRAPH, handle);
  OWNED(Work, work) = NULL;
  TRY(make_work(recipe, &work));
  return graph_add(graph, work, dependencies, count, node);
}

static CUresult check_type(const Work *work, CUgraphNodeType type) {
  REQUIRE(work_class(work)->node_type == type, "The node is of another type: %s",
          work->object.class->name);
  return CUDA_SUCCESS;
}

static CUresult replace(Work **place, Recipe recipe) {
  TRY(check_type(*place, recipe.type));
  REQUIRE(recipe.type != CU_GRAPH_NODE_TYPE_MEM_ALLOC && recipe.type != CU_GRAPH_NODE_TYPE_MEM_FREE,
          "A memory node cannot be changed");
  recipe.cooperative = kernel_work_is_cooperative(*place);
  Work *work = NULL;
  TRY(make_work(recipe, &work));
  object_release(*place);
  *place = work;
  return CUDA_SUCCESS;
}

static CUresult set(CUgraphNode handle, Recipe recipe) {
  ENTER();
  FIND(Node, node, NODE, handle);
  return replace(&node->work, recipe);
}

static CUresult find_step(CUgraphExec handle, CUgraphNode node, Step **step) {
  const Executable *executable = object_find(&EXECUTABLE, handle);
  REQUIRE(executable, "The executable graph is not live");
  *step = NULL;
  for (size_t i = 0; i < executable->steps.count; i++) {
    if (((Step *)executable->steps.items[i])->node == node) *step = executable->steps.items[i];
  }
  REQUIRE(*step, "The executable graph was not made from that node");
  return CUDA_SUCCESS;
}

static CUresult set_in_executable(CUgraphExec executable, CUgraphNode node, Recipe recipe) {
  ENTER();
  Step *step = NULL;
  TRY(find_step(executable, node, &step));
  if (recipe.type == CU_GRAPH_NODE_TYPE_GRAPH) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator cannot swap an executable's child graph");
  }
  return replace(&step->work, recipe);
}

static CUresult find_switchable(CUgraphExec executable, CUgraphNode node, Step **step) {
  TRY(find_step(executable, node, step));
  REQUIRE(work_class((*step)->work)->node_type <= CU_GRAPH_NODE_TYPE_MEMSET,
          "Only kernel, memcpy and memset nodes can be switched off");
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeSetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned isEnabled) {
  ENTER();
  Step *step = NULL;
  TRY(find_switchable(hGraphExec, hNode, &step));
  step->disabled = !isEnabled;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned *isEnabled) {
  ENTER();
  NOT_NULL(isEnabled);
  Step *step = NULL;
  TRY(find_switchable(hGraphExec, hNode, &step));
  *isEnabled = !step->disabled;
  return CUDA_SUCCESS;
}

// A getter's whole body. `value` reads `node->work`.
#define GET(handle, type, result, value)                  \
  ENTER();                                                \
  FIND(Node, node, NODE, handle);                         \
  NOT_NULL(result);                                       \
  TRY(check_type(node->work, CU_GRAPH_NODE_TYPE_##type)); \
  *(result) = (value);                                    \
  return CUDA_SUCCESS

// The newer structs start like the oldest, and add a library's kernel and its context.
static CUDA_KERNEL_NODE_PARAMS widen(const CUDA_KERNEL_NODE_PARAMS_v1 *old) {
  CUDA_KERNEL_NODE_PARAMS wide = {0};
  memcpy(&wide, old, sizeof *old);
  const Function *function = object_find(&FUNCTION, old->func);
  if (function) wide.kern = function->library_kernel;
  return wide;
}

static Recipe kernel_recipe(const CUDA_KERNEL_NODE_PARAMS *wide, CUDA_KERNEL_NODE_PARAMS_v1 *old) {
  if (!wide) return RECIPE(KERNEL, NULL, NULL);
  memcpy(old, wide, sizeof *old);
  if (!wide->func) old->func = (CUfunction)wide->kern;
  return RECIPE(KERNEL, old, wide->func ? NULL : wide->ctx);
}

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(KERNEL, nodeParams, NULL));
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams) {
  GET(hNode, KERNEL, nodeParams, *kernel_work_parameters(node->work));
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode hNode,
                                    const CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams) {
  return set(hNode, RECIPE(KERNEL, nodeParams, NULL));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams) {
  return set_in_executable(hGraphExec, hNode, RECIPE(KERNEL, nodeParams, NULL));
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *phGraphNode, CUgraph hGraph,
                                 const CUgraphNode *dependencies, size_t numDependencies,
                                 const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
  CUDA_KERNEL_NODE_PARAMS_v1 old;
  return add(phGraphNode, hGraph, dependencies, numDependencies, kernel_recipe(nodeParams, &old));
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS *nodeParams) {
  GET(hNode, KERNEL, nodeParams, widen(kernel_work_parameters(node->work)));
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode hNode,
                                       const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
  CUDA_KERNEL_NODE_PARAMS_v1 old;
  return set(hNode, kernel_recipe(nodeParams, &old));
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec hGraphExec, CUgraphNode hNode,
                                           const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
  CUDA_KERNEL_NODE_PARAMS_v1 old;
  return set_in_executable(hGraphExec, hNode, kernel_recipe(nodeParams, &old));
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMCPY3D *copyParams, CUcontext ctx) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(MEMCPY, copyParams, ctx));
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode hNode, CUDA_MEMCPY3D *nodeParams) {
  GET(hNode, MEMCPY, nodeParams, *copy_work_parameters(node->work));
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode hNode, const CUDA_MEMCPY3D *nodeParams) {
  return set(hNode, RECIPE(MEMCPY, nodeParams, NULL));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMCPY3D *copyParams, CUcontext ctx) {
  return set_in_executable(hGraphExec, hNode, RECIPE(MEMCPY, copyParams, ctx));
}

CUresult cuGraphAddMemsetNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(MEMSET, memsetParams, ctx));
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode hNode, CUDA_MEMSET_NODE_PARAMS *nodeParams) {
  GET(hNode, MEMSET, nodeParams, *fill_work_parameters(node->work));
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode hNode, const CUDA_MEMSET_NODE_PARAMS *nodeParams) {
  return set(hNode, RECIPE(MEMSET, nodeParams, NULL));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMSET_NODE_PARAMS *memsetParams,
                                        CUcontext ctx) {
  return set_in_executable(hGraphExec, hNode, RECIPE(MEMSET, memsetParams, ctx));
}

CUresult cuGraphAddHostNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                            const CUgraphNode *dependencies, size_t numDependencies,
                            const CUDA_HOST_NODE_PARAMS *nodeParams) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(HOST, nodeParams, NULL));
}

CUresult cuGraphHostNodeGetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS *nodeParams) {
  GET(hNode, HOST, nodeParams, *host_work_parameters(node->work));
}

CUresult cuGraphHostNodeSetParams(CUgraphNode hNode, const CUDA_HOST_NODE_PARAMS *nodeParams) {
  return set(hNode, RECIPE(HOST, nodeParams, NULL));
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                      const CUDA_HOST_NODE_PARAMS *nodeParams) {
  return set_in_executable(hGraphExec, hNode, RECIPE(HOST, nodeParams, NULL));
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                   const CUgraphNode *dependencies, size_t numDependencies,
                                   CUevent event) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(EVENT_RECORD, event, NULL));
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode hNode, CUevent *event_out) {
  GET(hNode, EVENT_RECORD, event_out, event_work_event(node->work));
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode hNode, CUevent event) {
  return set(hNode, RECIPE(EVENT_RECORD, event, NULL));
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec hGraphExec, CUgraphNode hNode,
                                            CUevent event) {
  return set_in_executable(hGraphExec, hNode, RECIPE(EVENT_RECORD, event, NULL));
}

CUresult cuGraphAddEventWaitNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                 const CUgraphNode *dependencies, size_t numDependencies,
                                 CUevent event) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(WAIT_EVENT, event, NULL));
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode hNode, CUevent *event_out) {
  GET(hNode, WAIT_EVENT, event_out, event_work_event(node->work));
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode hNode, CUevent event) {
  return set(hNode, RECIPE(WAIT_EVENT, event, NULL));
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec hGraphExec, CUgraphNode hNode,
                                          CUevent event) {
  return set_in_executable(hGraphExec, hNode, RECIPE(WAIT_EVENT, event, NULL));
}

CUresult cuGraphAddEmptyNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                             const CUgraphNode *dependencies, size_t numDependencies) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(EMPTY, NULL, NULL));
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(GRAPH, childGraph, NULL));
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph *phGraph) {
  GET(hNode, GRAPH, phGraph, child_graph_of(node->work)->object.handle);
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS *nodeParams) {
  return add(phGraphNode, hGraph, dependencies, numDependencies,
             RECIPE(BATCH_MEM_OP, nodeParams, NULL));
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode hNode,
                                        CUDA_BATCH_MEM_OP_NODE_PARAMS *nodeParams_out) {
  GET(hNode, BATCH_MEM_OP, nodeParams_out, batch_work_parameters(node->work));
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode hNode,
                                        const CUDA_BATCH_MEM_OP_NODE_PARAMS *nodeParams) {
  return set(hNode, RECIPE(BATCH_MEM_OP, nodeParams, NULL));
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS *nodeParams) {
  return set_in_executable(hGraphExec, hNode, RECIPE(BATCH_MEM_OP, nodeParams, NULL));
}

CUresult cuGraphAddMemAllocNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                const CUgraphNode *dependencies, size_t numDependencies,
                                CUDA_MEM_ALLOC_NODE_PARAMS *nodeParams) {
  return add(phGraphNode, hGraph, dependencies, numDependencies,
             RECIPE(MEM_ALLOC, nodeParams, NULL));
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode hNode, CUDA_MEM_ALLOC_NODE_PARAMS *params_out) {
  GET(hNode, MEM_ALLOC, params_out, pool_work_parameters(node->work));
}

CUresult cuGraphAddMemFreeNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                               const CUgraphNode *dependencies, size_t numDependencies,
                               CUdeviceptr dptr) {
  return add(phGraphNode, hGraph, dependencies, numDependencies, RECIPE(MEM_FREE, &dptr, NULL));
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode hNode, CUdeviceptr *dptr_out) {
  GET(hNode, MEM_FREE, dptr_out, pool_work_parameters(node->work).dptr);
}

// CUgraphNodeParams holds newer structs, each of which starts like the older one.
typedef union {
  CUDA_KERNEL_NODE_PARAMS_v1 kernel;
  CUDA_MEMSET_NODE_PARAMS fill;
  CUDA_HOST_NODE_PARAMS host;
  CUDA_BATCH_MEM_OP_NODE_PARAMS batch;
  CUDA_MEM_ALLOC_NODE_PARAMS allocation;
} OlderParameters;

static Recipe any_recipe(const CUgraphNodeParams *params, OlderParameters *older) {
  memcpy(older, params->reserved1, sizeof *older);
  CUDA_KERNEL_NODE_PARAMS kernel;
  switch (params->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return kernel_recipe(memcpy(&kernel, &params->kernel, sizeof kernel), &older->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return RECIPE(MEMCPY, &params->memcpy.copyParams, params->memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return RECIPE(MEMSET, older, params->memset.ctx);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return RECIPE(GRAPH, params->graph.graph, NULL);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return RECIPE(WAIT_EVENT, params->eventWait.event, NULL);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return RECIPE(EVENT_RECORD, params->eventRecord.event, NULL);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return RECIPE(MEM_FREE, &params->free.dptr, NULL);
    default:
      return (Recipe){.type = params->type, .parameters = older};
  }
}

static CUresult check_plain(const CUgraphNodeParams *params, const CUgraphEdgeData *edges,
                            size_t count) {
  ENTER();
  NOT_NULL(params);
  if (params->type == CU_GRAPH_NODE_TYPE_GRAPH && params->graph.ownership) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator only clones a child graph");
  }
  return graph_check_edge_data(edges, count);
}

CUresult cuGraphAddNode_v2(CUgraphNode *phGraphNode, CUgraph hGraph,
                           const CUgraphNode *dependencies, const CUgraphEdgeData *dependencyData,
                           size_t numDependencies, CUgraphNodeParams *nodeParams) {
  TRY(check_plain(nodeParams, dependencyData, numDependencies));
  OlderParameters older;
  TRY(add(phGraphNode, hGraph, dependencies, numDependencies, any_recipe(nodeParams, &older)));
  if (nodeParams->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
    nodeParams->alloc.dptr = older.allocation.dptr;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                        size_t numDependencies, CUgraphNodeParams *nodeParams) {
  return cuGraphAddNode_v2(phGraphNode, hGraph, dependencies, NULL, numDependencies, nodeParams);
}

CUresult cuGraphNodeSetParams(CUgraphNode hNode, CUgraphNodeParams *nodeParams) {
  TRY(check_plain(nodeParams, NULL, 0));
  OlderParameters older;
  return set(hNode, any_recipe(nodeParams, &older));
}

CUresult cuGraphExecNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                  CUgraphNodeParams *nodeParams) {
  TRY(check_plain(nodeParams, NULL, 0));
  OlderParameters older;
  return set_in_executable(hGraphExec, hNode, any_recipe(nodeParams, &older));
}
