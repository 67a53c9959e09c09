#include "uses.h"

#include "device.h"
#include "ranges.h"

// Another library's handle is just a bad argument.
static int code_for(const Call *call, Kind kind, int own_code) {
  return kind->library == call->library ? own_code : call->library->refusals.value;
}

void use_refuse_empty(Call *call, const char *name, Kind kind) {
  call_refuse(call, code_for(call, kind, kind->invalid_code),
              "%s is an empty %s: no call has created it, or the call that should have failed.",
              name, kind->name);
}

static void check_dead(Call *call, const Use *use, Handle handle) {
  HandleExtent was;
  HandleDeath death = handle_death(handle, &was);
  bool memory = use->kind == KIND_MEMORY;
  if (memory && memory_is_taken_over(was, death, use->address)) return;
  Kind kind = use->kind;
  int code = code_for(call, kind, kind->dead_code);
  const char *what = memory ? "memory" : kind->name;
  const char *ended = memory ? "freed" : "destroyed";
  if (!death.cause) {
    call_refuse(call, code, "The %s in %s was %s long ago.", what, use->name, ended);
  } else if (death.kind == use->kind) {
    call_refuse(call, code, "The %s in %s was %s by %s.", what, use->name, ended, death.cause);
  } else {
    call_refuse(call, code, "The %s in %s was %s with its %s, by %s.", what, use->name, ended,
                death.kind->name, death.cause);
  }
}

void use_check_now(Call *call, Use use, Handle handle) {
  if (!call_open(call) || !handle) return;
  bool dead = call->state == CALL_ENTERED
                  ? guard_enter(call->thread, call->name, &handle, 1, NO_HANDLE) != 0
                  : handle_state(handle, NO_HANDLE) == HANDLE_DEAD;
  if (dead) check_dead(call, &use, handle);
}

void call_destroys(Call *call, uint32_t references) {
  if (call->state != CALL_CONVERTING) return;
  CallExtras *extras = call_extras(call);
  extras->destroys = true;
  extras->destroyed_use = call->use_count - 1;
  extras->references = references;
}

Handle uses_find(const Call *call, Kind kind) {
  for (uint32_t i = 0; i < call->use_count; i++) {
    if (call->uses[i].kind == kind) return call->handles[i];
  }
  return NO_HANDLE;
}

Claim uses_claim(Call *call, const char *name, Handle handle, uint32_t references) {
  const char *user = NULL;
  Claim claim = guard_claim(call->thread, handle, references, call->name, &user);
  if (claim == CLAIM_CONTENDED && guard_is_using(call->thread, handle)) {
    call_refuse(call, call->library->refusals.busy,
                "This callback runs within a call that uses %s, or something that it owns.\n"
                "Nothing was destroyed. Let that call return first.",
                name);
  } else if (claim == CLAIM_CONTENDED) {
    call_refuse(call, call->library->refusals.busy,
                "Another thread is in %s with %s, or with something that it owns.\n"
                "Nothing was destroyed. Let that call return first.",
                user, name);
  }
  return claim;
}

// The record that the driver will destroy is the one at the address, which for a foreign object or
// a view is not the one that it came with.
static void claim_target(Call *call) {
  CallExtras *extras = &call->extras;
  const Use *use = &call->uses[extras->destroyed_use];
  Handle target = call->handles[extras->destroyed_use];
  HandleExtent extent = {0};
  if (target && !handle_extent(target, &extent)) return;
  if (extent.address != use->address) {
    target = handle_find(use->kind, use->address, call->thread->context);
  }
  if (!target) return;
  extras->claim = uses_claim(call, use->name, target, extras->references);
  if (extras->claim == CLAIM_MARKED || extras->claim == CLAIM_RELEASED) extras->claimed = target;
}

void uses_enter(Call *call) {
  uint32_t count = call->use_count;
  Handle claimed = NO_HANDLE;
  call->handles[count] = call_context(call);
  if (call->has_extras && call->extras.destroys) {
    claim_target(call);
    if (!call_open(call)) return;
    claimed = call->extras.claim == CLAIM_MARKED ? call->extras.claimed : NO_HANDLE;
    // Two threads that destroy each other's current context must not wait for each other.
    if (call->uses[call->extras.destroyed_use].kind->is_context) {
      call->handles[count] = NO_HANDLE;
    }
  }
  // The current context is guarded too. Whether a dead one matters is for the driver to say.
  uint32_t dead = !claimed && guard_try_enter(call->thread, call->name, call->handles, count + 1)
                      ? 0
                      : guard_enter(call->thread, call->name, call->handles, count + 1, claimed);
  call->state = CALL_ENTERED;
  for (uint32_t i = 0; i < count && call_open(call); i++) {
    const Use *use = &call->uses[i];
    if (dead >> i & 1) {
      check_dead(call, use, call->handles[i]);
    } else if (use->bytes && !handle_surely_holds(call->handles[i], use->address, use->bytes)) {
      range_check(call, use, call->handles[i]);
    }
  }
}

void uses_leave(Call *call, bool succeeded) {
  guard_leave(call->thread, call->outer_depth);
  const CallExtras *extras = &call->extras;
  if (!extras->claimed) return;
  if (extras->claim == CLAIM_RELEASED) {
    if (!succeeded) handle_retain(extras->claimed, extras->references);
  } else if (succeeded) {
    handle_kill(extras->claimed, call->name);
  } else {
    handle_unclaim(extras->claimed);
  }
}
