// Keeps callbacks and direct buffers alive for as long as the driver may use them. Java holds them,
// under ids; C says what each id is tied to.
#ifndef CU4J_KEEP_H
#define CU4J_KEEP_H

#include "host.h"

// The ways of tying, as Java's Kept numbers them.
enum { KEEP_UNTIL_OWNER_DIES, KEEP_UNTIL_RUN, KEEP_FOR_USER_OBJECT };

// Gives the id that the driver takes as the callback's data. One of the ties below must follow.
void *keep_callback(Call *call, const char *name, jobject callback, jobject payload);
// Notes host memory that the call passes on.
void keep_borrowed(Call *call, const HostMemory *host);
// Throws if a Java array was among it.
void keep_refuse_heap(Call *call);
bool keep_is_capturing(CUstream stream);

// Each ties what the call has noted, before the driver can use it.
void keep_for_stream(Call *call, CUstream stream);
void keep_for_graph(Call *call, CUgraph graph);
void keep_for_node(Call *call, Handle node);
void keep_for_executable(Call *call, Handle executable);
void keep_with_handle(Call *call, Handle owner);
void keep_tie(Call *call, Handle owner, int how);

// After an asynchronous copy: waits for it, if its host memory will not outlast the call.
void keep_until_copied(Call *call, CUstream stream);
// Before an executable graph is destroyed: waits for a launch that may use what is tied to it.
void keep_until_idle(Call *call, Handle executable);

#endif
