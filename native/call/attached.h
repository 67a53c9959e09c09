// What a handle's calls use without being given it. They are refused once that is dead.
#ifndef CU4J_ATTACHED_H
#define CU4J_ATTACHED_H

#include "call.h"

// A descriptor of arrays numbers those from 0 instead.
typedef enum { ATTACHED_STREAM, ATTACHED_WORKSPACE, ATTACHED_COUNT = 3 } Attachment;
enum { ATTACHED_NOTES = 4 };

// After a call has given its first handle the use of that name. NULL takes the old one away.
void attached_set(Call *call, Attachment which, const char *name);
// The same for any handle that the call guards or has made, and memory that must hold `bytes`.
void attached_keep(Call *call, Handle owner, int which, const char *name, uint64_t bytes);

// Checks for the call's first `count` handles.
void attached_check(Call *call, uint32_t count);

// Numbers that a library's helpers keep with a guarded handle. They start as zeros, and stay so for
// a foreign handle.
uint64_t attached_note(Handle handle, int which);
void attached_set_note(Handle handle, int which, uint64_t value);
// All of them as a block that lives as long as the handle, aligned to 16; NULL for a foreign one.
void *attached_notes(Handle handle);
// The same if there is such a block yet, and else NULL.
static inline void *attached_notes_so_far(Handle handle) {
  return handle_live_payload(handle, PAYLOAD_DETAILS);
}

#endif
