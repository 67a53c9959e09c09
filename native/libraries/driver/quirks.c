#include "quirks.h"

#include <stdlib.h>
#include <string.h>

#include "context.h"
#include "os.h"
#include "transfer_context.h"

void quirk_live_context(Call *call) {
  if (handle_state(context_current(call->thread), NO_HANDLE) != HANDLE_DEAD) return;
  call_refuse(call, CUDA_ERROR_CONTEXT_IS_DESTROYED,
              "This thread's current context has been destroyed.");
}

void quirk_function_attribute(Call *call, Handle function, CUfunction_attribute attribute) {
  if (!function || (unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX) return;
  call_refuse(call, CUDA_ERROR_INVALID_VALUE, "attrib is %d, which is no CUfunction_attribute.",
              (int)attribute);
}

void quirk_attach_flags(Call *call, Handle memory, unsigned flags) {
  if (!memory || flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
      flags == CU_MEM_ATTACH_SINGLE) {
    return;
  }
  call_refuse(call, CUDA_ERROR_INVALID_VALUE,
              "flags is %d, and must be one of the CUmemAttach_flags.", (int)flags);
}

typedef struct {
  _Atomic uint64_t thread;  // The one that has worked on it, or SEVERAL_THREADS.
  atomic_bool has_input;
} LinkState;

#define SEVERAL_THREADS UINT64_MAX

void quirk_link_touched(Handle link) {
  LinkState *state = handle_attach(link, PAYLOAD_DETAILS, calloc(1, sizeof *state));
  uint64_t first = 0;
  if (state && !atomic_compare_exchange_strong(&state->thread, &first, os_thread_id()) &&
      first != os_thread_id()) {
    atomic_store(&state->thread, SEVERAL_THREADS);
  }
}

void quirk_link_has_input(Handle link) {
  LinkState *state = handle_payload(link, PAYLOAD_DETAILS);
  if (state) atomic_store(&state->has_input, true);
}

void quirk_link_needs_input(Call *call, Handle link) {
  LinkState *state = handle_payload(link, PAYLOAD_DETAILS);
  if (!link || (state && atomic_load(&state->has_input))) return;
  call_refuse(call, CUDA_ERROR_INVALID_VALUE,
              "There is nothing to link: no cuLinkAddData or cuLinkAddFile has succeeded.");
}

// On driver 580, a thread that has worked on a link crashes in its next one if another thread has
// destroyed the first. Such a link's memory is left to the process.
CUresult quirk_link_destroy(CUlinkState link, Handle record) {
  LinkState *state = handle_payload(record, PAYLOAD_DETAILS);
  if (state && atomic_load(&state->thread) != os_thread_id()) return CUDA_SUCCESS;
  return DRIVER(cuLinkDestroy)(link);
}

// Driver 580 corrupts the heap when a context ends with a mipmapped array in it.
void quirk_destroy_mipmaps(Handle context) {
  Handle array = handle_next_in_context(context, KIND_CUmipmappedArray, NO_HANDLE);
  if (!array || DRIVER(cuCtxPushCurrent)((CUcontext)handle_address(context))) return;
  CUstreamCaptureMode mode = transfer_capture_relax();
  for (Handle next = NO_HANDLE; array; array = next) {
    next = handle_next_in_context(context, KIND_CUmipmappedArray, array);
    DRIVER(cuMipmappedArrayDestroy)((CUmipmappedArray)handle_address(array));
  }
  transfer_capture_restore(mode);
  DRIVER(cuCtxPopCurrent)(NULL);
}

CUresult quirk_coredump_setting(CUresult (*get)(CUcoredumpSettings, void *, size_t *),
                                CUcoredumpSettings setting, void *value, size_t *size) {
  uint8_t roomy[4096];
  size_t room = *size;
  if (!value || room >= sizeof roomy) return get(setting, value, size);
  memcpy(roomy, value, room);
  CUresult result = get(setting, roomy, size);
  memcpy(value, roomy, room);
  return result;
}
