// Keeps callbacks and direct buffers alive for as long as a library may use them. Java holds them,
// under ids; C says what each id is tied to.
#ifndef CU4J_KEEP_H
#define CU4J_KEEP_H

#include "call.h"

// The ways of tying, as Java's Kept numbers them.
enum { KEEP_UNTIL_OWNER_DIES, KEEP_UNTIL_RUN, KEEP_FOR_USER_OBJECT };

// A callback has its id from the start, and a buffer only once something must keep it.
typedef struct Lent {
  struct Lent *next;
  jlong id;
  jobject buffer;
  const void *address;
} Lent;

// Gives the id that the library takes as the callback's data. A tie must follow.
void *keep_callback(Call *call, const char *name, jobject callback, jobject payload);
void keep_buffer(Call *call, jobject buffer, const void *address);
// Lends again what has that id, under a new one. It is kept until both are released.
void keep_share(Call *call, jlong id);
// Throws if the call passes on a Java array.
void keep_refuse_heap(Call *call);
static inline const Lent *keep_lent(const Call *call) {
  return call->has_extras ? call->extras.lent : NULL;
}
// What the call has lent, each with an id; NULL after a refusal.
const Lent *keep_identified(Call *call);

// Each ties what the call has noted, before the library can use it.
void keep_with_handle(Call *call, Handle owner);
void keep_tie(Call *call, Handle owner, int how);
// Gives one buffer an id, which lasts until it is released or the owner dies. False after throwing.
bool keep_one(Call *call, Lent *buffer, Handle owner);

#endif
