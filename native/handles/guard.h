// Keeps a handle from being destroyed during a call that uses it. Each thread publishes what it is
// using in memory of its own; a destroyer marks the record, then waits for the threads that had it.
#ifndef CU4J_GUARD_H
#define CU4J_GUARD_H

#include <stdatomic.h>

#include "handle_record.h"

enum { GUARD_SLOTS = 32, RECENT_LAUNCHES = 4 };

// One for each OS thread, reused after the thread ends. Destroyers look only at those on a roll,
// which a thread joins when it makes a call, and from which they strike the idle ones.
typedef struct ThreadState {
  char away_from_neighbours[64];
  _Atomic uint32_t depth;  // The slots in use. Calls nest through callbacks.
  _Atomic bool enrolled;
  _Atomic(const char *) function;
  _Atomic Handle slots[GUARD_SLOTS];
  _Atomic Handle launches[RECENT_LAUNCHES];
  _Atomic uint32_t launch_count;

  uint32_t callback_depth;
  Handle context;  // What was current when we last looked,
  uint64_t context_address;
  uint32_t context_epoch;
  uint64_t log_edition;
  uint32_t log_cursor;
  bool has_log_cursor;

  uint32_t idle_threads_passed;  // As a destroyer, since it last struck any.
  _Atomic(struct ThreadState *) next_enrolled;
  struct ThreadState *next_unused;
  struct ThreadState *next;
  char away_from_followers[64];
} ThreadState;

extern _Thread_local ThreadState *guard_own_thread;
// NULL without memory.
__attribute__((cold)) ThreadState *guard_register_thread(void);
// The head of a list that only grows.
ThreadState *guard_all_threads(void);

static inline ThreadState *guard_thread(void) {
  ThreadState *thread = guard_own_thread;
  return thread ? thread : guard_register_thread();
}

static inline uint32_t guard_depth(const ThreadState *thread) {
  return atomic_load_explicit(&thread->depth, memory_order_relaxed);
}

// Publishes up to 32 handles, waiting while another thread is destroying one. Gives a bit for each
// that is dead. Those beyond the thread's slots are checked but not guarded.
uint32_t guard_enter(ThreadState *thread, const char *function, const Handle *handles,
                     uint32_t count, Handle own_claim);

// Takes the depth from before guard_enter.
static inline void guard_leave(ThreadState *thread, uint32_t depth) {
  atomic_store_explicit(&thread->depth, depth, memory_order_release);
}

static inline void guard_put(ThreadState *thread, uint32_t slot, Handle handle) {
  atomic_store_explicit(&thread->slots[slot], handle, memory_order_release);
}

// The rest of guard_publish_if_live, where the roster does not show that all are live.
__attribute__((cold)) bool guard_confirm(ThreadState *thread, uint32_t base, uint32_t depth);

// Publishes the slots from `base` to `depth`, and takes them back unless all are surely live.
static inline bool guard_publish_if_live(ThreadState *thread, const char *function, uint32_t base,
                                         uint32_t depth) {
  atomic_store_explicit(&thread->function, function, memory_order_relaxed);
  // Either a destroyer that strikes the thread sees this, or the thread sees that it was struck.
  atomic_store(&thread->depth, depth);
  uint64_t doubt = !atomic_load(&thread->enrolled);
  doubt |= handle_owners_are_dying();
  for (const _Atomic Handle *slot = &thread->slots[base]; slot < &thread->slots[depth]; slot++) {
    Handle handle = atomic_load_explicit(slot, memory_order_relaxed);
    doubt |= handle_on_roster_for(handle) ^ handle;
  }
  return __builtin_expect(!doubt, 1) || guard_confirm(thread, base, depth);
}

// guard_enter for when all is well. False, with nothing published, when that has to be called.
static inline bool guard_try_enter(ThreadState *thread, const char *function, const Handle *handles,
                                   uint32_t count) {
  uint32_t base = guard_depth(thread);
  if (base + count > GUARD_SLOTS) return false;
  _Atomic Handle *slots = &thread->slots[base];
  for (size_t i = 0; i < count; i++)
    atomic_store_explicit(&slots[i], handles[i], memory_order_release);
  return guard_publish_if_live(thread, function, base, base + count);
}

// Stops guarding one copy of a handle that was published above `base`.
void guard_drop(ThreadState *thread, uint32_t base, Handle handle);
// Whether the thread's calls have the handle, or something that it owns.
bool guard_is_using(ThreadState *thread, Handle handle);

// Like handle_claim, but CLAIM_MARKED also means that no call is using the handle or what it owns.
// CLAIM_CONTENDED means that `*user` was still at it after a second, or is a call that this one is
// nested in. Call it unpublished.
Claim guard_claim(ThreadState *thread, Handle handle, uint32_t references, const char *cause,
                  const char **user);
// Claims all of a handle's references without waiting. False, and no change, where that fails.
bool guard_claim_if_unused(ThreadState *thread, Handle handle, const char *cause);

#endif
