#include "guard.h"

#include <stdlib.h>

#include "os.h"

enum { YIELDS = 64, PAUSE_MICROSECONDS = 100, IDLE_THREADS_TOLERATED = 1024 };
#define PATIENCE_NANOSECONDS 1000000000U

_Thread_local ThreadState *guard_own_thread;
static _Atomic(ThreadState *) threads;

// For changing the lists. The roll is read without it: a thread that leaves keeps its link, and one
// that joins goes to the front, so a reader may meet a thread twice but misses none that stays.
static OsMutex lock = OS_MUTEX_INIT;
static _Atomic(ThreadState *) roll;
static ThreadState *unused;

static void retire(void *state) {
  ThreadState *thread = state;
  guard_own_thread = NULL;
  os_mutex_lock(&lock);
  thread->next_unused = unused;
  unused = thread;
  os_mutex_unlock(&lock);
}

static ThreadState *reuse_or_add(void) {
  os_mutex_lock(&lock);
  ThreadState *thread = unused;
  if (thread) {
    unused = thread->next_unused;
  } else {
    thread = calloc(1, sizeof *thread);
    if (thread) thread->next = atomic_load(&threads);
    if (thread) atomic_store(&threads, thread);
  }
  os_mutex_unlock(&lock);
  return thread;
}

// Follows each store of a higher depth.
static void stay_enrolled(ThreadState *thread) {
  if (atomic_load(&thread->enrolled)) return;
  os_mutex_lock(&lock);
  if (!atomic_exchange(&thread->enrolled, true)) {
    atomic_store(&thread->next_enrolled, atomic_load(&roll));
    atomic_store(&roll, thread);
  }
  os_mutex_unlock(&lock);
}

static void strike_idle_threads(const ThreadState *self) {
  os_mutex_lock(&lock);
  _Atomic(ThreadState *) *link = &roll;
  for (ThreadState *thread = atomic_load(link); thread; thread = atomic_load(link)) {
    atomic_store(&thread->enrolled, false);
    if (thread == self || atomic_load(&thread->depth) > 0) {
      atomic_store(&thread->enrolled, true);
      link = &thread->next_enrolled;
    } else {
      atomic_store(link, atomic_load(&thread->next_enrolled));
    }
  }
  os_mutex_unlock(&lock);
}

ThreadState *guard_register_thread(void) {
  ThreadState *thread = reuse_or_add();
  if (!thread) return NULL;
  thread->context = NO_HANDLE;
  thread->context_address = 0;
  thread->has_log_cursor = false;
  thread->log_edition = 0;
  (void)os_thread_at_exit(retire, thread);
  guard_own_thread = thread;
  return thread;
}

ThreadState *guard_all_threads(void) { return atomic_load(&threads); }

static void pause_for(uint32_t attempt) {
  if (attempt < YIELDS) {
    os_thread_yield();
  } else {
    os_sleep_microseconds(PAUSE_MICROSECONDS);
  }
}

uint32_t guard_enter(ThreadState *thread, const char *function, const Handle *handles,
                     uint32_t count, Handle own_claim) {
  uint32_t base = guard_depth(thread);
  uint32_t depth = base;
  for (uint32_t i = 0; i < count && depth < GUARD_SLOTS; i++) {
    if (handles[i])
      atomic_store_explicit(&thread->slots[depth++], handles[i], memory_order_release);
  }
  if (depth == base && depth < GUARD_SLOTS) return 0;
  atomic_store_explicit(&thread->function, function, memory_order_relaxed);
  for (uint32_t attempt = 0;; attempt++) {
    atomic_store(&thread->depth, depth);
    stay_enrolled(thread);
    uint32_t dead = 0;
    bool dying = false;
    for (uint32_t i = 0; i < count; i++) {
      HandleState state = handle_state(handles[i], own_claim);
      dead |= (uint32_t)(state == HANDLE_DEAD) << i;
      dying |= state == HANDLE_DYING;
    }
    if (!dying) return dead;
    // The destroy may yet fail, so step back and let it finish.
    guard_leave(thread, base);
    pause_for(attempt);
  }
}

bool guard_confirm(ThreadState *thread, uint32_t base, uint32_t depth) {
  stay_enrolled(thread);
  bool live = !handle_owners_are_dying();
  for (uint32_t slot = base; live && slot < depth; slot++) {
    live = handle_is_live_itself(atomic_load_explicit(&thread->slots[slot], memory_order_relaxed));
  }
  if (!live) guard_leave(thread, base);
  return live;
}

void guard_drop(ThreadState *thread, uint32_t base, Handle handle) {
  for (uint32_t slot = guard_depth(thread); slot-- > base;) {
    if (atomic_load_explicit(&thread->slots[slot], memory_order_relaxed) != handle) continue;
    guard_put(thread, slot, NO_HANDLE);
    return;
  }
}

bool guard_is_using(ThreadState *thread, Handle handle) {
  uint32_t depth = atomic_load(&thread->depth);
  for (uint32_t i = 0; i < depth; i++) {
    if (handle_depends_on(atomic_load(&thread->slots[i]), handle)) return true;
  }
  return false;
}

static const char *find_user(ThreadState *self, Handle handle) {
  ThreadState *thread = atomic_load(&roll);
  for (; thread; thread = atomic_load(&thread->next_enrolled)) {
    if (atomic_load(&thread->depth) == 0) {
      self->idle_threads_passed += thread != self;
    } else if (guard_is_using(thread, handle)) {
      return atomic_load(&thread->function);
    }
  }
  if (self->idle_threads_passed > IDLE_THREADS_TOLERATED) {
    self->idle_threads_passed = 0;
    strike_idle_threads(self);
  }
  return NULL;
}

Claim guard_claim(ThreadState *thread, Handle handle, uint32_t references, const char *cause,
                  const char **user) {
  Claim claim = handle_claim(handle, references, cause);
  for (uint32_t attempt = 0; claim == CLAIM_CONTENDED; attempt++) {
    pause_for(attempt);
    claim = handle_claim(handle, references, cause);
  }
  if (claim != CLAIM_MARKED) return claim;
  uint64_t deadline = 0;
  for (uint32_t attempt = 0;; attempt++) {
    *user = find_user(thread, handle);
    if (!*user) return CLAIM_MARKED;
    if (attempt == 0) deadline = os_nanoseconds() + PATIENCE_NANOSECONDS;
    if (os_nanoseconds() > deadline || guard_is_using(thread, handle)) {
      handle_unclaim(handle);
      return CLAIM_CONTENDED;
    }
    pause_for(attempt);
  }
}

bool guard_claim_if_unused(ThreadState *thread, Handle handle, const char *cause) {
  if (handle_claim(handle, RELEASE_ALL, cause) != CLAIM_MARKED) return false;
  if (!find_user(thread, handle)) return true;
  handle_unclaim(handle);
  return false;
}
