// Liveness records and their guards, with no JVM, so that ThreadSanitizer can watch them.
// test libraries: cu4j-handles
#include "handle.h"

#include <stdatomic.h>

#include "attributes.h"
#include "check.h"
#include "guard.h"
#include "os.h"

struct KindInfo {
  int unused;
};
static struct KindInfo CONTEXT[1], MODULE[1], FUNCTION[1], MEMORY[1];
enum { THREADS = 4, PLACES = 4, ROUNDS = 6000, MORE_THAN_QUARANTINE = 10000 };

static uint64_t new_address(void) {
  static _Atomic uint64_t next = 1 << 20;
  return atomic_fetch_add(&next, 256);
}

static Handle make(Kind kind, Handle owner, Handle context) {
  Handle handle = handle_create(
      &(HandleInfo){.kind = kind, .address = new_address(), .owner = owner, .context = context});
  CHECK(handle != NO_HANDLE);
  return handle;
}

static bool is_dead(Handle handle) { return handle_state(handle, NO_HANDLE) == HANDLE_DEAD; }

static void parts_die_with_their_owners(void) {
  Handle context = make(CONTEXT, NO_HANDLE, NO_HANDLE);
  Handle module = make(MODULE, NO_HANDLE, context);
  Handle function = make(FUNCTION, module, NO_HANDLE);
  Handle unrelated = make(MEMORY, NO_HANDLE, NO_HANDLE);
  CHECK(handle_depends_on(function, context));
  handle_kill(context, "cuCtxDestroy");
  CHECK(is_dead(module) && is_dead(function) && !is_dead(unrelated));
  HandleExtent was;
  HandleDeath death = handle_death(function, &was);
  CHECK_CONTAINS(death.cause, "cuCtxDestroy");
  CHECK(death.kind == CONTEXT);
}

static void reuse_revives_nothing(void) {
  HandleInfo info = {.kind = MEMORY, .address = new_address()};
  Handle first = handle_create(&info);
  handle_kill(first, "cuMemFree");
  CHECK_EQUAL(NO_HANDLE, handle_find(MEMORY, info.address, NO_HANDLE));
  for (int i = 0; i < MORE_THAN_QUARANTINE; i++) {
    Handle later = handle_create(&info);
    CHECK(is_dead(first) && !is_dead(later));
    CHECK_EQUAL(later, handle_find(MEMORY, info.address, NO_HANDLE));
    handle_kill(later, "cuMemFree");
  }
}

static void handles_that_share_a_place_on_the_roster_are_told_apart(void) {
  enum { COUNT = 3 * ROSTER_PLACES };
  static Handle handles[COUNT];
  Handle context = make(CONTEXT, NO_HANDLE, NO_HANDLE);
  for (int i = 0; i < COUNT; i++) handles[i] = make(MEMORY, NO_HANDLE, context);
  for (int i = 0; i < COUNT; i += 3) {
    handle_kill(handles[i], "cuMemFree");
    CHECK(handle_claim(handles[i + 1], 1, "cuMemFree") == CLAIM_MARKED);
  }
  for (int i = 0; i < COUNT; i++) CHECK(handle_is_live_itself(handles[i]) == (i % 3 == 2));
  for (int i = 1; i < COUNT; i += 3) handle_unclaim(handles[i]);
  for (int i = 0; i < COUNT; i++) CHECK(handle_is_live_itself(handles[i]) == (i % 3 != 0));
  CHECK(handle_is_live_itself(NO_HANDLE));
  handle_kill(context, "cuCtxDestroy");
  for (int i = 0; i < COUNT; i++) CHECK(!handle_is_live_itself(handles[i]));
}

static void only_the_last_reference_ends_a_record(void) {
  Handle handle = make(CONTEXT, NO_HANDLE, NO_HANDLE);
  handle_retain(handle, 1);
  CHECK_EQUAL(CLAIM_RELEASED, handle_claim(handle, 1, "release"));
  CHECK_EQUAL(CLAIM_MARKED, handle_claim(handle, 1, "release"));
  CHECK_EQUAL(CLAIM_CONTENDED, handle_claim(handle, 1, "release"));
  handle_unclaim(handle);
  CHECK_EQUAL(HANDLE_LIVE, handle_state(handle, NO_HANDLE));
  handle_kill(handle, "release");
  CHECK_EQUAL(CLAIM_DEAD, handle_claim(handle, 1, "release"));
}

// Each place holds a function of a module of a context. The function's payload stands for the
// driver's object: a destroyer spoils it, and a guarded user must never see that.
static _Atomic Handle functions[PLACES];
static _Atomic uint32_t uses, refusals, running;

static Handle make_function(void) {
  Handle module = make(MODULE, NO_HANDLE, make(CONTEXT, NO_HANDLE, NO_HANDLE));
  Handle function = make(FUNCTION, module, NO_HANDLE);
  Handle *contents = malloc(sizeof *contents);
  CHECK(contents != NULL);
  *contents = function;
  handle_attach(function, PAYLOAD_DETAILS, contents);
  return function;
}

static void use(ThreadState *thread, Handle function) {
  if (guard_enter(thread, "use", &function, 1, NO_HANDLE) == 0) {
    const Handle *contents = handle_payload(function, PAYLOAD_DETAILS);
    if (atomic_fetch_add_explicit(&uses, 1, memory_order_relaxed) % 64 == 0) os_thread_yield();
    CHECK(contents != NULL && *contents == function);
  } else {
    atomic_fetch_add_explicit(&refusals, 1, memory_order_relaxed);
  }
  guard_leave(thread, 0);
}

// Destroys the function, its module or its context, and puts a new one in its place.
static void replace(ThreadState *thread, _Atomic Handle *place, uint32_t level) {
  Handle function = atomic_load(place);
  HandleInfo module;
  if (!handle_info(handle_owner(function), &module)) return;
  Handle victims[] = {function, handle_owner(function), module.context};
  const char *user = NULL;
  if (guard_claim(thread, victims[level], RELEASE_ALL, "destroy", &user) != CLAIM_MARKED) return;
  handle_kill(victims[level], "destroy");
  use(thread, function);
  atomic_store(place, make_function());
}

static void race(void *argument) {
  uint32_t random = (uint32_t)(uintptr_t)argument;
  ThreadState *thread = guard_thread();
  for (int i = 0; i < ROUNDS; i++) {
    random = random * 1664525 + 1013904223;
    _Atomic Handle *place = &functions[(random >> 8) % PLACES];
    if ((random >> 16) % 8 == 0) {
      replace(thread, place, (random >> 24) % 3);
    } else {
      use(thread, atomic_load(place));
    }
  }
  atomic_fetch_sub(&running, 1);
}

static void nothing_is_destroyed_while_in_use(void) {
  for (int i = 0; i < PLACES; i++) atomic_store(&functions[i], make_function());
  atomic_store(&running, THREADS);
  for (uintptr_t i = 0; i < THREADS; i++) CHECK(os_thread_start(race, (void *)i));
  while (atomic_load(&running) > 0) os_sleep_microseconds(1000);
  CHECK(atomic_load(&uses) > 0 && atomic_load(&refusals) > 0);
}

static void run_on_another_thread(void (*run)(void *), void *argument) {
  atomic_store(&running, 1);
  CHECK(os_thread_start(run, argument));
  while (atomic_load(&running) > 0) os_sleep_microseconds(1000);
}

static void claim_in_vain(void *argument) {
  const char *user = NULL;
  CHECK_EQUAL(CLAIM_CONTENDED,
              guard_claim(guard_thread(), *(Handle *)argument, RELEASE_ALL, "destroy", &user));
  CHECK_CONTAINS(user, "a long call");
  atomic_store(&running, 0);
}

static void a_destroyer_gives_way_to_a_long_call(void) {
  Handle module = make(MODULE, NO_HANDLE, NO_HANDLE);
  Handle function = make(FUNCTION, module, NO_HANDLE);
  CHECK_EQUAL(0, guard_enter(guard_thread(), "a long call", &function, 1, NO_HANDLE));
  run_on_another_thread(claim_in_vain, &module);
  guard_leave(guard_thread(), 0);
  CHECK_EQUAL(HANDLE_LIVE, handle_state(function, NO_HANDLE));
}

static void destroy_many(UNUSED void *unused) {
  for (int i = 0; i < MORE_THAN_QUARANTINE; i++) {
    Handle memory = make(MEMORY, NO_HANDLE, NO_HANDLE);
    CHECK(guard_claim_if_unused(guard_thread(), memory, "free"));
    handle_kill(memory, "free");
  }
  atomic_store(&running, 0);
}

static void claim_at_once_in_vain(void *argument) {
  CHECK(!guard_claim_if_unused(guard_thread(), *(Handle *)argument, "destroy"));
  atomic_store(&running, 0);
}

static void an_idle_thread_is_struck_and_is_seen_again_in_its_next_call(void) {
  ThreadState *thread = guard_thread();
  Handle module = make(MODULE, NO_HANDLE, NO_HANDLE);
  CHECK(guard_try_enter(thread, "a call", &module, 1));
  run_on_another_thread(destroy_many, NULL);
  CHECK(atomic_load(&thread->enrolled));
  guard_leave(thread, 0);
  run_on_another_thread(destroy_many, NULL);
  CHECK(!atomic_load(&thread->enrolled));
  CHECK(guard_try_enter(thread, "a call", &module, 1));
  run_on_another_thread(claim_at_once_in_vain, &module);
  guard_leave(thread, 0);
}

static void only_watched_deaths_are_logged(void) {
  Handle context = make(CONTEXT, NO_HANDLE, NO_HANDLE);
  Handle watched = make(MEMORY, NO_HANDLE, context);
  make(MEMORY, NO_HANDLE, context);
  handle_set_flags(watched, HANDLE_WATCHED);
  uint64_t before = handle_watched_deaths();
  handle_kill(context, "destroy");
  CHECK_EQUAL(before + 1, handle_watched_deaths());
  CHECK_EQUAL(watched, handle_watched_death(before));
  for (int i = 0; i < REMEMBERED_DEATHS; i++) {
    Handle later = make(MEMORY, NO_HANDLE, NO_HANDLE);
    handle_set_flags(later, HANDLE_WATCHED);
    handle_kill(later, "free");
  }
  CHECK_EQUAL(NO_HANDLE, handle_watched_death(before));
}

int main(void) {
  parts_die_with_their_owners();
  reuse_revives_nothing();
  only_the_last_reference_ends_a_record();
  nothing_is_destroyed_while_in_use();
  a_destroyer_gives_way_to_a_long_call();
  an_idle_thread_is_struck_and_is_seen_again_in_its_next_call();
  only_watched_deaths_are_logged();
  handles_that_share_a_place_on_the_roster_are_told_apart();
  return 0;
}
