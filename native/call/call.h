// The state of one call from Java. The first refusal sticks and later steps do nothing, so an entry
// point is straight-line code.
#ifndef CU4J_CALL_H
#define CU4J_CALL_H

#include <jni.h>

#include "guard.h"
#include "library.h"

// A handle that the call was given.
typedef struct {
  const char *name;
  uint64_t address;
  uint64_t bytes;  // How much memory the call touches from there, if it is known.
  Kind kind;
} Use;

typedef enum {
  CALL_CONVERTING,
  CALL_ENTERED,  // Its handles are guarded, and `result` is the library's.
  CALL_REFUSED,  // We fail it with a code.
  CALL_THROWN,   // We fail it with an exception, whatever the switch says.
} CallState;

typedef enum { THROW_NULL, THROW_ARGUMENT, THROW_MEMORY } Throw;
typedef enum { WHEN_OUTPUTS_COUNT, WHEN_FAILED, WHEN_DONE } When;
enum { CALL_USES = 23, CALL_ARENA = 1024 };

typedef void (*Step)(Call *call, void *data);

// What only some calls need. It is cleared on first use, to keep the others fast.
typedef struct {
  Text explanation;
  const char *subject;  // A file's name, for the error's first line.
  Throw throw_as;
  jthrowable thrown;
  struct Deferred *first_step;
  struct Deferred *last_step;
  struct Block *blocks;
  size_t arena_used;
  struct Lent *lent;
  const char *heap_parameter;  // A parameter that the library gets a temporary copy of.
  void *note;                  // What the library's helpers pass from one step to the next.
  bool destroys;
  uint32_t destroyed_use;
  uint32_t references;
  Handle claimed;
  Claim claim;
} CallExtras;

struct Call {
  JNIEnv *env;
  const char *name;
  ThreadState *thread;
  const Library *library;
  Function *function;
  int result;
  CallState state;
  bool outputs_on_failure;
  bool has_extras;
  bool has_ranges;  // Whether any use has `bytes`.
  uint32_t outer_depth;
  uint32_t use_count;
  Handle given;  // What handle_give last gave. An alias does not replace it.
  Handle handles[CALL_USES + 1];
  Use uses[CALL_USES];
  CallExtras extras;
  _Alignas(16) uint8_t arena[CALL_ARENA];
};

CallExtras *call_extras(Call *call);
__attribute__((cold)) FORMAT(3) void call_refuse(Call *call, int code, const char *format, ...);
__attribute__((cold)) FORMAT(3) void call_throw(Call *call, Throw as, const char *format, ...);
// Adds a line to the explanation of the library's own failure.
__attribute__((cold)) FORMAT(2) void call_explain(Call *call, const char *format, ...);

// Whether we have not refused it.
static inline bool call_open(const Call *call) { return call->state <= CALL_ENTERED; }
static inline bool call_ok(const Call *call) {
  return call->state == CALL_ENTERED && call->result == 0;
}
// Whether the library itself failed it.
static inline bool call_failed(const Call *call) {
  return call->state == CALL_ENTERED && call->result != 0;
}
static inline bool call_has_outputs(const Call *call) {
  return call_ok(call) || (call_failed(call) && call->outputs_on_failure);
}

// The context that the call guards beside its own handles.
static inline Handle call_context(const Call *call) {
  return call->library->uses_context ? call->thread->context : NO_HANDLE;
}

// Throws for null, and gives whether the call goes on.
bool call_require(Call *call, const char *name, jobject object);

// Memory that lasts until the call ends, or NULL after throwing. The first is zeroed.
void *call_allocate(Call *call, size_t bytes, size_t alignment);
void *call_allocate_raw(Call *call, size_t bytes, size_t alignment);
// Runs a step as the call ends, and gives its zeroed data; NULL after throwing.
void *call_defer(Call *call, When when, Step step, size_t bytes);
// The two that end a call: one runs those steps, and the other frees its memory.
void call_run_deferred(Call *call, When when);
void call_free(Call *call);
// A reference that outlives the local frame, until the call ends.
jobject call_hold(Call *call, jobject object);
// Moves a pending Java exception into the call. True when there was none.
bool call_check_java(Call *call);

// Both stop at UINT64_MAX, which no bounds check passes.
static inline uint64_t call_product(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}
static inline uint64_t call_sum(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

#endif
