#include "inherited_loans.h"

#include "executable_loans.h"
#include "graph_loans.h"
#include "graph_walk.h"
#include "keep.h"

// The executables that may have our user objects, and so lose less than a mebibyte in all.
enum { MOST_WITH_USER_OBJECTS = 4096 };
// In place of a node. As in the driver, only an update or a destroy ends what was inherited.
#define WHOLE_GRAPH ((CUgraphNode)1)

typedef struct Aside {
  struct Aside *next;
  CUgraph graph;
  CUuserObject object;
} Aside;

static bool has_user_objects(Handle handle) {
  HandleExtent extent;
  return handle_extent(handle, &extent) && (extent.flags & HANDLE_LENDS);
}

static bool may_take_user_objects(Handle executable) {
  static _Atomic uint64_t asked;
  if (has_user_objects(executable)) return true;
  return atomic_fetch_add(&asked, 1) < MOST_WITH_USER_OBJECTS;
}

// A child graph has references of its own, which stay.
static void share(Walk *walk, CUgraphNode node, Handle record) {
  const NodeLoans *loans = handle_payload(record, PAYLOAD_LOANS);
  if (!loans || node != walk->outermost) return;
  for (size_t i = 0; i < LOANS_PER_NODE && loans->objects[i]; i++) {
    Aside *aside = call_allocate(walk->call, sizeof *aside, _Alignof(Aside));
    if (!aside) return;
    *aside = (Aside){walk->data, (CUgraph)handle_address(handle_owner(record)), loans->objects[i]};
    walk->data = aside;
    keep_share(walk->call, loans->ids[i]);
  }
}

void loans_set_aside(Call *call, Handle graph, Handle executable) {
  if (!call_open(call) || !has_user_objects(graph) || may_take_user_objects(executable)) return;
  Walk walk = {.call = call, .visit = share};
  walk_graph(&walk, graph);
  if (!call_open(call)) return;
  call_extras(call)->note = walk.data;
  for (const Aside *aside = walk.data; aside; aside = aside->next) {
    DRIVER(cuUserObjectRetain)(aside->object, 1);
    DRIVER(cuGraphReleaseUserObject)(aside->graph, aside->object, 1);
  }
}

void loans_put_back(Call *call) {
  for (const Aside *aside = call_extras(call)->note; aside; aside = aside->next) {
    DRIVER(cuGraphRetainUserObject)(aside->graph, aside->object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  }
}

void loans_inherited(Call *call, Handle graph, Handle executable) {
  if (keep_lent(call)) {
    loans_put_back(call);
    loans_executable_changed(call, executable, WHOLE_GRAPH);
  } else if (has_user_objects(graph)) {
    handle_set_flags(executable, HANDLE_LENDS);
  }
}
