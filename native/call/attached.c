#include "attached.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranges.h"
#include "uses.h"

// A call that passes its checks reads none of this.
typedef struct {
  _Atomic uint64_t address;
  _Atomic uint64_t bytes;
  _Atomic(Kind) kind;
  _Atomic(const char *) name;
  _Atomic(const char *) setter;
} Attached;

typedef struct {
  _Atomic uint64_t notes[ATTACHED_NOTES];
  _Atomic Handle records[ATTACHED_COUNT];
  // A bit for each that may be too small. An allocation keeps its size, so that is asked once.
  _Atomic uint32_t doubtful;
  Attached all[ATTACHED_COUNT];
} Details;

static Details *details_for(Handle handle) {
  Details *details = handle_payload(handle, PAYLOAD_DETAILS);
  if (details || !handle) return details;
  return handle_attach(handle, PAYLOAD_DETAILS, calloc(1, sizeof *details));
}

void attached_keep(Call *call, Handle owner, int which, const char *name, uint64_t bytes) {
  Details *details = details_for(owner);
  if (!details) return;
  Attached *attached = &details->all[which];
  details->records[which] = NO_HANDLE;
  details->doubtful &= ~(1U << which);
  for (uint32_t i = 0; name && i < call->use_count; i++) {
    if (strcmp(call->uses[i].name, name) != 0) continue;
    attached->address = call->uses[i].address;
    attached->bytes = bytes;
    attached->kind = call->uses[i].kind;
    attached->name = call->uses[i].name;
    attached->setter = call->name;
    if (bytes && call->handles[i] &&
        !handle_surely_holds(call->handles[i], call->uses[i].address, bytes)) {
      details->doubtful |= 1U << which;
    }
    details->records[which] = call->handles[i];
  }
}

void attached_set(Call *call, Attachment which, const char *name) {
  attached_keep(call, call->handles[0], (int)which, name, 0);
}

static void check_one(Call *call, const char *owner, Handle record, const Attached *attached) {
  if (!record) return;
  Use use = {owner, attached->address, attached->bytes, attached->kind};
  // Spelling a name is slow, so this is asked first.
  HandleExtent extent;
  if (handle_extent(record, &extent) &&
      (!use.bytes || (use.address - extent.address < extent.size &&
                      use.bytes <= extent.size - (use.address - extent.address)))) {
    use_check_now(call, use, record);
    return;
  }
  char name[128];
  if (use.bytes) {
    (void)snprintf(name, sizeof name, "%s's %s (from %s)", owner, attached->name, attached->setter);
  } else {
    (void)snprintf(name, sizeof name, "the %s (from %s)", owner, attached->setter);
  }
  use.name = name;
  use_check_now(call, use, record);
  if (call_open(call)) range_check(call, &use, record);
}

__attribute__((cold, noinline)) static void check_each(Call *call, uint32_t count) {
  for (uint32_t index = 0; index < count && index < call->use_count; index++) {
    Details *details = handle_payload(call->handles[index], PAYLOAD_DETAILS);
    for (int i = 0; details && i < ATTACHED_COUNT; i++) {
      check_one(call, call->uses[index].name, details->records[i], &details->all[i]);
    }
  }
}

// Guards all with one fence. False, with none guarded, unless each is surely live and large enough.
static bool guard_together(Call *call, uint32_t count) {
  ThreadState *thread = call->thread;
  uint32_t base = guard_depth(thread);
  uint32_t depth = base;
  if (count > call->use_count || base + count * ATTACHED_COUNT > GUARD_SLOTS) return false;
  for (uint32_t index = 0; index < count; index++) {
    Handle owner = call->handles[index];
    const Details *details = handle_live_payload(owner, PAYLOAD_DETAILS);
    if (details ? details->doubtful : handle_on_roster_for(owner) != owner) return false;
    if (!details) continue;
#pragma GCC unroll 3
    for (int i = 0; i < ATTACHED_COUNT; i++) {
      Handle record = details->records[i];
      if (record) guard_put(thread, depth++, record);
    }
  }
  return depth == base || guard_publish_if_live(thread, call->name, base, depth);
}

void attached_check(Call *call, uint32_t count) {
  if (call->state != CALL_ENTERED || !guard_together(call, count)) check_each(call, count);
}

uint64_t attached_note(Handle handle, int which) {
  Details *details = handle_payload(handle, PAYLOAD_DETAILS);
  return details ? details->notes[which] : 0;
}

void attached_set_note(Handle handle, int which, uint64_t value) {
  Details *details = details_for(handle);
  if (details) details->notes[which] = value;
}

void *attached_notes(Handle handle) { return details_for(handle); }
