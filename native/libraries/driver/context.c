#include "context.h"

#include "handle_objects.h"
#include "quirks.h"
#include "transfer.h"
#include "uses.h"

enum { DEVICES = 256 };

static _Atomic uint32_t contexts_made;
// Changes when an address that had no record may have got one.
_Atomic uint32_t context_epoch;
// A primary context's address stays valid for the whole process, so its record never ends.
static _Atomic Handle primaries[DEVICES];
// cuCtxAttach does not keep a primary context alive, so these are not among its references.
static _Atomic uint32_t attachments[DEVICES];

void context_look_up(ThreadState *thread, CUcontext context) {
  uint32_t now = atomic_load(&context_epoch);
  Handle found = context ? handle_find(KIND_CUcontext, (uint64_t)context, NO_HANDLE) : NO_HANDLE;
  // A context that another thread has destroyed stays current here, and stays known as dead.
  if (found || (uint64_t)context != thread->context_address) thread->context = found;
  thread->context_address = (uint64_t)context;
  thread->context_epoch = now;
}

bool context_is_remembered(Handle context) { return handle_kind(context, ANY_KIND); }

Handle context_owner(Call *call) {
  Handle context = context_current(call->thread);
  HandleExtent extent;
  return handle_extent(context, &extent) && !(extent.flags & HANDLE_GREEN) ? context : NO_HANDLE;
}

uint32_t context_count(void) { return atomic_load(&contexts_made); }

void context_created(Call *call) {
  atomic_fetch_add(&contexts_made, 1);
  atomic_fetch_add(&context_epoch, 1);
  context_current(call->thread);
}

// Programs switch in and out for single calls, so the switch itself must not look anything up.
void context_switched(ThreadState *thread, CUcontext context, Handle record) {
  thread->context = record;
  thread->context_address = record ? (uint64_t)context : 0;
  if (context && !record) context_current(thread);
}

void context_let_go(Call *call) {
  Handle awaited = call->use_count ? call->handles[0] : NO_HANDLE;
  Handle current = call->thread->context;
  // Our record of a green context's stream does not say whose it is.
  if (!awaited || !current || !(call->uses[0].kind->is_context || handle_context(awaited))) return;
  guard_drop(call->thread, call->outer_depth, current);
}

void context_explain_other(Call *call) {
  HandleInfo info;
  if (call->use_count == 0 || !handle_info(call->handles[0], &info)) return;
  if (info.context && info.context != context_current(call->thread)) {
    call_explain(call, "The %s was created in another context than this thread's current one.",
                 call->uses[0].name);
  }
}

// NULL unless the context is a primary one.
static _Atomic uint32_t *attachments_of(Handle context) {
  HandleInfo info;
  bool primary = handle_info(context, &info) && (info.flags & HANDLE_PRIMARY);
  return primary && info.detail >= 0 && info.detail < DEVICES ? &attachments[info.detail] : NULL;
}

void context_attached(Call *call, jobject object) {
  _Atomic uint32_t *count = attachments_of(call->given);
  uint32_t left = 0;
  if (!count) return;
  atomic_fetch_add(count, 1);
  handle_take(call->given, 1, &left);
  handle_object_disown(call, object);
}

uint32_t context_detached_references(Handle context) { return attachments_of(context) ? 0 : 1; }

static void refuse_primary(Call *call) {
  call_refuse(call, CUDA_ERROR_INVALID_CONTEXT,
              "ctx is a device's primary context. Use cuDevicePrimaryCtxRelease.");
}

CUresult context_detach(Call *call, CUcontext context, Handle record) {
  _Atomic uint32_t *count = attachments_of(record);
  if (count && atomic_load(count) == 0) {
    refuse_primary(call);
    return call->result;
  }
  CUresult result = DRIVER(cuCtxDetach)(context);
  if (count && result == CUDA_SUCCESS) atomic_fetch_sub(count, 1);
  return result;
}

void context_ending(Call *call, CUcontext context) {
  HandleExtent extent;
  if (handle_extent(call->extras.claimed, &extent) && (extent.flags & HANDLE_PRIMARY) &&
      call->extras.claim == CLAIM_MARKED) {
    refuse_primary(call);
    return;
  }
  if (!call->extras.claimed || call->extras.claim == CLAIM_MARKED) transfer_context_ending(context);
  if (call->extras.claim == CLAIM_MARKED) quirk_destroy_mipmaps(call->extras.claimed);
}

static Handle primary_of(CUdevice device) {
  return device >= 0 && device < DEVICES ? atomic_load(&primaries[device]) : NO_HANDLE;
}

void context_retained_primary(Call *call, CUdevice device) {
  if (device < 0 || device >= DEVICES || primary_of(device) == call->given) return;
  atomic_store(&primaries[device], call->given);
  context_created(call);
}

// Takes one of our references or all, and gives whether the context may be about to end.
static bool claim_primary(Call *call, Handle primary, uint32_t references) {
  HandleExtent extent;
  if (!handle_extent(primary, &extent)) return false;
  guard_leave(call->thread, call->outer_depth);
  if (uses_claim(call, "the primary context", primary, references) != CLAIM_MARKED) return false;
  transfer_context_ending((CUcontext)extent.address);
  call_extras(call);  // Sends the call the long way out, which lets go of kept objects.
  return true;
}

CUresult context_release_primary(Call *call, CUdevice device) {
  Handle primary = primary_of(device);
  bool last = claim_primary(call, primary, 1);
  if (!call_open(call)) return call->result;
  CUresult result = DRIVER(cuDevicePrimaryCtxRelease)(device);
  if (!last) {
    if (result != CUDA_SUCCESS) handle_retain(primary, 1);
    return result;
  }
  if (result == CUDA_SUCCESS) {
    uint32_t left = 0;
    unsigned flags = 0;
    int active = 1;
    handle_take(primary, 1, &left);
    // Another library may still hold it.
    DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
    if (!active) handle_kill_contents(primary, call->name);
  }
  handle_unclaim(primary);
  return result;
}

CUresult context_reset_primary(Call *call, CUdevice device) {
  Handle primary = primary_of(device);
  bool claimed = claim_primary(call, primary, RELEASE_ALL);
  if (!call_open(call)) return call->result;
  if (claimed) quirk_destroy_mipmaps(primary);
  CUresult result = DRIVER(cuDevicePrimaryCtxReset)(device);
  if (claimed && result == CUDA_SUCCESS) handle_kill_contents(primary, call->name);
  if (claimed) handle_unclaim(primary);
  return result;
}
