// Checks the handles that a call was given, and ends those that it destroys.
#ifndef CU4J_USES_H
#define CU4J_USES_H

#include "call.h"

__attribute__((cold)) void use_check_now(Call *call, Use use, Handle handle);
__attribute__((cold)) void use_refuse_empty(Call *call, const char *name, Kind kind);

// Notes a handle for call_ready to guard and check, and gives its address.
static inline uint64_t call_use(Call *call, const char *name, Kind kind, jlong address,
                                jlong record, bool nullable) {
  if (address == 0 && !nullable && !kind->zero_is_valid) {
    use_refuse_empty(call, name, kind);
    // Knowing this, the compiler keeps the refused path apart from the usual one.
    if (call_open(call)) __builtin_unreachable();
  } else if (call->state == CALL_CONVERTING && call->use_count < CALL_USES) {
    call->handles[call->use_count] = (Handle)record;
    call->uses[call->use_count++] = (Use){name, (uint64_t)address, 0, kind};
  } else if (call_open(call)) {
    use_check_now(call, (Use){name, (uint64_t)address, 0, kind}, (Handle)record);
  }
  return (uint64_t)address;
}

// These two speak of the latest use, which must be one of the function's own parameters.
static inline void call_covers(Call *call, uint64_t bytes) {
  if (call->state != CALL_CONVERTING) return;
  call->uses[call->use_count - 1].bytes = bytes;
  call->has_ranges = true;
}
void call_destroys(Call *call, uint32_t references);

// The first use of that kind, or NO_HANDLE.
Handle uses_find(const Call *call, Kind kind);
// Claims a handle as guard_claim does, and refuses the call when another thread keeps using it.
Claim uses_claim(Call *call, const char *name, Handle handle, uint32_t references);

void uses_enter(Call *call);
void uses_leave(Call *call, bool succeeded);

#endif
