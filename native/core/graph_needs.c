#include "graph_needs.h"

#include <stdlib.h>
#include <string.h>

#include "uses.h"

typedef struct {
  CUgraphNode node;  // In the outermost graph.
  Handle needed;
} Need;

// An executable's payload, with an entry for each node in the order of a walk. A node's is a
// Handle.
typedef struct {
  size_t count;
  Need entries[];
} Needs;

typedef struct Walk {
  Call *call;
  void (*visit)(struct Walk *walk, CUgraphNode node, Handle record);
  CUgraphNode outermost;
  size_t count;
  Needs *needs;
} Walk;

static uint64_t address_of(Handle handle) {
  HandleExtent extent;
  return handle_extent(handle, &extent) ? extent.address : 0;
}

static Handle part_of(const Call *call, Handle owner, Kind kind, const void *address) {
  bool created = false;
  HandleInfo info = {
      .kind = kind, .address = (uint64_t)address, .owner = owner, .creator = call->name};
  return handle_find_or_create(&info, 0, &created);
}

static CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  DRIVER(cuGraphNodeGetType)(node, &type);
  return type;
}

static void walk_graph(Walk *walk, Handle graph, bool outermost);

static void walk_node(Walk *walk, CUgraphNode node, Handle record) {
  CUgraph child = NULL;
  walk->visit(walk, node, record);
  walk->count++;
  if (type_of(node) == CU_GRAPH_NODE_TYPE_GRAPH &&
      DRIVER(cuGraphChildGraphNodeGetGraph)(node, &child) == CUDA_SUCCESS) {
    walk_graph(walk, part_of(walk->call, record, KIND_CUgraph, child), false);
  }
}

static void walk_graph(Walk *walk, Handle graph, bool outermost) {
  CUgraph address = (CUgraph)address_of(graph);
  size_t count = 0;
  if (!address || DRIVER(cuGraphGetNodes)(address, NULL, &count) != CUDA_SUCCESS || !count) return;
  CUgraphNode *nodes = (CUgraphNode *)calloc(count, sizeof(CUgraphNode));
  if (!nodes || DRIVER(cuGraphGetNodes)(address, nodes, &count) != CUDA_SUCCESS) count = 0;
  for (size_t i = 0; i < count && call_open(walk->call); i++) {
    if (outermost) walk->outermost = nodes[i];
    walk_node(walk, nodes[i], part_of(walk->call, graph, KIND_CUgraphNode, nodes[i]));
  }
  free((void *)nodes);
}

static Handle ask_driver(CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS kernel = {0};
  CUevent event = NULL;
  CUgraphNodeType type = type_of(node);
  if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
    DRIVER(cuGraphKernelNodeGetParams)(node, &kernel);
    Handle function = handle_find(KIND_CUfunction, (uint64_t)kernel.func, NO_HANDLE);
    return function ? function : handle_find(KIND_CUkernel, (uint64_t)kernel.kern, NO_HANDLE);
  }
  if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) DRIVER(cuGraphEventRecordNodeGetEvent)(node, &event);
  if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) DRIVER(cuGraphEventWaitNodeGetEvent)(node, &event);
  return event ? handle_find(KIND_CUevent, (uint64_t)event, NO_HANDLE) : NO_HANDLE;
}

static Handle needed_by(Handle node) {
  const Handle *needed = handle_payload(node, PAYLOAD_DETAILS);
  return needed ? *needed : NO_HANDLE;
}

static void note_if_new(UNUSED Walk *walk, CUgraphNode node, Handle record) {
  Handle needed = needed_by(record) ? NO_HANDLE : ask_driver(node);
  Handle *place = needed ? handle_attach(record, PAYLOAD_DETAILS, malloc(sizeof *place)) : NULL;
  if (place) *place = needed;
}

void needs_note_node(Call *call, Handle node) {
  if (!handle_owner(node)) return;
  Handle *old = handle_payload(node, PAYLOAD_DETAILS);
  if (old) *old = NO_HANDLE;
  walk_node(&(Walk){.call = call, .visit = note_if_new}, (CUgraphNode)address_of(node), node);
}

void needs_note_graph(Call *call, Handle source) {
  if (source) walk_graph(&(Walk){.call = call, .visit = note_if_new}, call->given, true);
}

// An update has the same topology, and the program goes on naming the first graph's nodes.
static void copy_need(Walk *walk, UNUSED CUgraphNode node, Handle record) {
  if (!walk->needs || walk->count >= walk->needs->count) return;
  Need *entry = &walk->needs->entries[walk->count];
  *entry = (Need){entry->node ? entry->node : walk->outermost, needed_by(record)};
}

void needs_note_executable(Call *call, Handle executable, Handle graph) {
  Needs *needs = handle_payload(executable, PAYLOAD_DETAILS);
  if (needs) {
    for (size_t i = 0; i < needs->count; i++) needs->entries[i].needed = NO_HANDLE;
  } else {
    Walk census = {.call = call, .visit = copy_need};
    walk_graph(&census, graph, true);
    needs = calloc(1, sizeof(Needs) + census.count * sizeof(Need));
    if (needs) needs->count = census.count;
    needs = handle_attach(executable, PAYLOAD_DETAILS, needs);
  }
  walk_graph(&(Walk){.call = call, .visit = copy_need, .needs = needs}, graph, true);
}

void needs_note_change(Call *call, Handle executable, CUgraphNode node) {
  Needs *needs = handle_payload(executable, PAYLOAD_DETAILS);
  Handle needed = uses_find(call, KIND_CUfunction);
  if (!needed) needed = uses_find(call, KIND_CUkernel);
  if (!needed) needed = uses_find(call, KIND_CUevent);
  for (size_t i = 0; needs && i < needs->count; i++) {
    if (needs->entries[i].node == node) needs->entries[i].needed = needed;
  }
}

static void check(Call *call, Handle needed) {
  if (handle_state(needed, NO_HANDLE) != HANDLE_DEAD) return;
  Kind kind = handle_kind(needed, KIND_CUfunction);
  use_check_now(call, (Use){"one of the graph's nodes", 0, 0, kind}, needed);
}

void needs_check_node(Call *call, Handle node) { check(call, needed_by(node)); }

static void check_visited(Walk *walk, UNUSED CUgraphNode node, Handle record) {
  needs_check_node(walk->call, record);
}

void needs_check_graph(Call *call, Handle graph) {
  walk_graph(&(Walk){.call = call, .visit = check_visited}, graph, true);
}

void needs_check_child(Call *call, Handle parent) {
  for (uint32_t i = 0; i < call->use_count; i++) {
    Handle graph = call->handles[i];
    if (call->uses[i].kind != KIND_CUgraph || strcmp(call->uses[i].name, "hGraph") == 0) continue;
    if (graph && graph == parent) {
      call_refuse(call, CUDA_ERROR_INVALID_VALUE, "A graph cannot be its own child.");
    }
    needs_check_graph(call, graph);
  }
}

void needs_check_executable(Call *call, Handle executable) {
  const Needs *needs = handle_payload(executable, PAYLOAD_DETAILS);
  for (size_t i = 0; needs && i < needs->count; i++) check(call, needs->entries[i].needed);
}
