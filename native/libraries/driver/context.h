// Follows contexts: which one is current, and the lives of the primary ones.
#ifndef CU4J_CONTEXT_H
#define CU4J_CONTEXT_H

#include "driver_library.h"

// Only context_current uses these two.
extern _Atomic uint32_t context_epoch;
__attribute__((cold)) void context_look_up(ThreadState *thread, CUcontext context);

// Asks the driver, and gives the record of the thread's context; NO_HANDLE for none or a foreign
// one.
static inline Handle context_current(ThreadState *thread) {
  CUcontext context = NULL;
  if (__builtin_expect(DRIVER(cuCtxGetCurrent)(&context) != CUDA_SUCCESS, 0)) context = NULL;
  if (__builtin_expect((uint64_t)context != thread->context_address, 0) ||
      __builtin_expect(atomic_load(&context_epoch) != thread->context_epoch, 0)) {
    context_look_up(thread, context);
  }
  return thread->context;
}

// Whether a destroyed context's record has not yet been reused.
__attribute__((cold)) bool context_is_remembered(Handle context);
// What a resource that is made now dies with.
Handle context_owner(Call *call);
// How many contexts this process has made through us.
uint32_t context_count(void);

// For another library's failure: says so if the call's first handle is from another context.
void context_explain_other(Call *call);

// Before a wait for the call's first handle, which guards its own context: the current one is not
// used, and another thread may destroy it.
void context_let_go(Call *call);

void context_created(Call *call);
void context_switched(ThreadState *thread, CUcontext context, Handle record);
// After cuCtxAttach has given `object` a reference, which of a primary context is none.
void context_attached(Call *call, jobject object);
uint32_t context_detached_references(Handle context);
CUresult context_detach(Call *call, CUcontext context, Handle record);
void context_ending(Call *call, CUcontext context);
void context_retained_primary(Call *call, CUdevice device);
CUresult context_release_primary(Call *call, CUdevice device);
CUresult context_reset_primary(Call *call, CUdevice device);

#endif
