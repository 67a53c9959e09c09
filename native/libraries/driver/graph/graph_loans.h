// Keeps the callbacks and buffers of a graph's nodes. Each is a user object of the graph, which the
// driver passes on to clones, parents and executables, and ends with the last of them. The graph
// gives up its own reference when the node is changed or destroyed.
#ifndef CU4J_GRAPH_LOANS_H
#define CU4J_GRAPH_LOANS_H

#include "driver_library.h"

// A copy has two sides.
enum { LOANS_PER_NODE = 2 };

typedef struct {
  CUuserObject objects[LOANS_PER_NODE];
  jlong ids[LOANS_PER_NODE];
} NodeLoans;

// Ties what keep_identified has noted. What cannot be tied stays kept.
NodeLoans loans_give(Call *call, CUgraph graph);
// Says which node they are for, unless it has some already.
void loans_assign(Handle node, NodeLoans loans);

// After the call has added `call->given` to the graph.
void loans_node_added(Call *call, CUgraph graph);
// After the call has changed the node.
void loans_node_changed(Call *call, Handle node);
// Before the call destroys it.
void loans_node_ending(Call *call, Handle node);
// After the call has replaced a child graph, whose references the driver has given up.
void loans_child_changed(Call *call, Handle node);
// After the call has made `call->given` from the original.
void loans_cloned(Call *call, Handle original);

#endif
