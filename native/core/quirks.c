#include "quirks.h"

#include <stdlib.h>

#include "context.h"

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

// Having a payload at all is the mark.
void quirk_link_has_input(Handle link) { handle_attach(link, PAYLOAD_DETAILS, malloc(1)); }

void quirk_link_needs_input(Call *call, Handle link) {
  if (!link || handle_payload(link, PAYLOAD_DETAILS)) return;
  call_refuse(call, CUDA_ERROR_INVALID_VALUE,
              "There is nothing to link: no cuLinkAddData or cuLinkAddFile has succeeded.");
}

void quirk_batch_count(Call *call, int64_t count) {
  if (count >= 0) return;
  call_refuse(call, CUDA_ERROR_INVALID_VALUE, "batchCount is %" PRId64 ".", count);
}
