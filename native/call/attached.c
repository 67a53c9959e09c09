#include "attached.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranges.h"
#include "uses.h"

typedef struct {
  _Atomic Handle record;
  _Atomic uint64_t address;
  _Atomic uint64_t bytes;
} Attached;

// Kept apart, since a call that passes its checks reads none of it.
typedef struct {
  _Atomic(Kind) kind;
  _Atomic(const char *) name;
  _Atomic(const char *) setter;
} Origin;

typedef struct {
  _Atomic uint64_t notes[ATTACHED_NOTES];
  Attached all[ATTACHED_COUNT];
  Origin origins[ATTACHED_COUNT];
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
  Origin *origin = &details->origins[which];
  attached->record = NO_HANDLE;
  for (uint32_t i = 0; name && i < call->use_count; i++) {
    if (strcmp(call->uses[i].name, name) != 0) continue;
    attached->address = call->uses[i].address;
    attached->bytes = bytes;
    origin->kind = call->uses[i].kind;
    origin->name = call->uses[i].name;
    origin->setter = call->name;
    attached->record = call->handles[i];
  }
}

void attached_set(Call *call, Attachment which, const char *name) {
  attached_keep(call, call->handles[0], (int)which, name, 0);
}

static void check_one(Call *call, const char *owner, Attached *attached, Origin *origin) {
  Handle record = attached->record;
  if (!record) return;
  Use use = {owner, attached->address, attached->bytes, origin->kind};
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
    (void)snprintf(name, sizeof name, "%s's %s (from %s)", owner, origin->name, origin->setter);
  } else {
    (void)snprintf(name, sizeof name, "the %s (from %s)", owner, origin->setter);
  }
  use.name = name;
  use_check_now(call, use, record);
  if (call_open(call)) range_check(call, &use, record);
}

__attribute__((cold)) static void check_use(Call *call, uint32_t index) {
  if (index >= call->use_count) return;
  Details *details = handle_payload(call->handles[index], PAYLOAD_DETAILS);
  for (int i = 0; details && i < ATTACHED_COUNT; i++) {
    check_one(call, call->uses[index].name, &details->all[i], &details->origins[i]);
  }
}

// Guards all with one fence. False, with none guarded, unless each is surely live and large enough.
static bool guard_together(Call *call, uint32_t first, uint32_t end) {
  Handle records[GUARD_SLOTS];
  uint32_t count = 0;
  for (uint32_t index = first; index < end && index < call->use_count; index++) {
    Details *details = handle_live_payload(call->handles[index], PAYLOAD_DETAILS);
    if (!details && !handle_is_live_itself(call->handles[index])) return false;
    for (int i = 0; details && i < ATTACHED_COUNT; i++) {
      Attached *attached = &details->all[i];
      Handle record = attached->record;
      if (!record) continue;
      uint64_t bytes = attached->bytes;
      bool fits = !bytes || handle_surely_holds(record, attached->address, bytes);
      if (!fits || count == GUARD_SLOTS) return false;
      records[count++] = record;
    }
  }
  return count == 0 || guard_try_enter(call->thread, call->name, records, count);
}

static void check_uses(Call *call, uint32_t first, uint32_t end) {
  if (call->state == CALL_ENTERED && guard_together(call, first, end)) return;
  for (uint32_t i = first; i < end; i++) check_use(call, i);
}

void attached_check(Call *call) { check_uses(call, 0, 1); }

void attached_check_next(Call *call, uint32_t count) { check_uses(call, 1, count + 1); }

uint64_t attached_note(Handle handle, int which) {
  Details *details = handle_payload(handle, PAYLOAD_DETAILS);
  return details ? details->notes[which] : 0;
}

void attached_set_note(Handle handle, int which, uint64_t value) {
  Details *details = details_for(handle);
  if (details) details->notes[which] = value;
}

void *attached_notes(Handle handle) {
  Details *details = handle_live_payload(handle, PAYLOAD_DETAILS);
  return details ? details : details_for(handle);
}
