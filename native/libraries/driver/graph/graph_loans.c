#include "graph_loans.h"

#include <stdlib.h>

#include "context.h"
#include "graph_walk.h"
#include "keep.h"
#include "trampolines.h"

static CUuserObject tie(CUgraph graph, jlong id) {
  CUuserObject object = NULL;
  bool tied =
      DRIVER(cuUserObjectCreate)(&object, (void *)id, trampoline_release, 1,
                                 CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) == CUDA_SUCCESS &&
      DRIVER(cuGraphRetainUserObject)(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE) == CUDA_SUCCESS;
  return tied ? object : NULL;
}

NodeLoans loans_give(Call *call, CUgraph graph) {
  NodeLoans loans = {0};
  size_t count = 0;
  for (const Lent *lent = keep_lent(call); lent; lent = lent->next) {
    CUuserObject object = tie(graph, lent->id);
    if (!object || count == LOANS_PER_NODE) continue;
    loans.objects[count] = object;
    loans.ids[count++] = lent->id;
  }
  return loans;
}

void loans_assign(Handle node, NodeLoans loans) {
  if (!loans.objects[0] || !handle_owner(node)) return;
  NodeLoans *place = handle_payload(node, PAYLOAD_LOANS);
  if (!place) place = handle_attach(node, PAYLOAD_LOANS, calloc(1, sizeof *place));
  if (place && !place->objects[0]) *place = loans;
  handle_set_flags(handle_owner(node), HANDLE_LENDS);
}

static NodeLoans take(Handle node) {
  NodeLoans *place = handle_payload(node, PAYLOAD_LOANS);
  if (!place) return (NodeLoans){0};
  NodeLoans loans = *place;
  *place = (NodeLoans){0};
  return loans;
}

typedef struct {
  CUgraph graph;
  NodeLoans loans;
} GraphLoans;

static void give_up(UNUSED Call *call, void *data) {
  const GraphLoans *old = data;
  for (size_t i = 0; i < LOANS_PER_NODE && old->loans.objects[i]; i++) {
    DRIVER(cuGraphReleaseUserObject)(old->graph, old->loans.objects[i], 1);
  }
}

void loans_node_ending(Call *call, Handle node) {
  const NodeLoans *loans = handle_payload(node, PAYLOAD_LOANS);
  GraphLoans *old = loans ? call_defer(call, WHEN_OUTPUTS_COUNT, give_up, sizeof *old) : NULL;
  if (old) *old = (GraphLoans){(CUgraph)handle_address(handle_owner(node)), *loans};
}

void loans_node_added(Call *call, CUgraph graph) {
  loans_assign(call->given, loans_give(call, graph));
}

void loans_node_changed(Call *call, Handle node) {
  CUgraph graph = (CUgraph)handle_address(handle_owner(node));
  if (!graph) {
    if (keep_lent(call)) keep_tie(call, context_current(call->thread), KEEP_UNTIL_OWNER_DIES);
    return;
  }
  give_up(call, &(GraphLoans){graph, take(node)});
  loans_assign(node, loans_give(call, graph));
}

static void forget(UNUSED Walk *walk, UNUSED CUgraphNode node, Handle record) { take(record); }

void loans_child_changed(Call *call, Handle node) {
  if (handle_owner(node)) walk_node(&(Walk){.call = call, .visit = forget}, node);
}

static void copy_to_clone(Walk *walk, CUgraphNode node, Handle record) {
  const NodeLoans *loans = handle_payload(record, PAYLOAD_LOANS);
  Handle clone = walk->call->given;
  CUgraphNode twin = NULL;
  if (loans && node == walk->outermost &&
      DRIVER(cuGraphNodeFindInClone)(&twin, node, (CUgraph)handle_address(clone)) == CUDA_SUCCESS) {
    loans_assign(graph_node_record(walk->call, clone, twin), *loans);
  }
}

void loans_cloned(Call *call, Handle original) {
  walk_graph(&(Walk){.call = call, .visit = copy_to_clone}, original);
}
