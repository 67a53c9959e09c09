#include "call.h"

#include <stdlib.h>
#include <string.h>

#include "diagnose.h"
#include "java.h"
#include "uses.h"

typedef struct Deferred {
  struct Deferred *next;
  When when;
  Step step;
  _Alignas(16) uint8_t data[];
} Deferred;

typedef struct Block {
  struct Block *next;
} Block;

ThreadState call_without_memory = {.callback_depth = 1};

CallExtras *call_extras(Call *call) {
  if (!call->has_extras) {
    call->extras = (CallExtras){0};
    call->has_extras = true;
  }
  return &call->extras;
}

static void stop(Call *call, CallState state, const char *format, va_list arguments) {
  call->state = state;
  text_line_of(&call_extras(call)->explanation, format, arguments);
}

void call_refuse(Call *call, int code, const char *format, ...) {
  if (!call_open(call)) return;
  call->result = code;
  va_list arguments;
  va_start(arguments, format);
  stop(call, CALL_REFUSED, format, arguments);
  va_end(arguments);
}

void call_throw(Call *call, Throw as, const char *format, ...) {
  if (!call_open(call)) return;
  call_extras(call)->throw_as = as;
  text_free(&call->extras.explanation);
  va_list arguments;
  va_start(arguments, format);
  stop(call, CALL_THROWN, format, arguments);
  va_end(arguments);
}

void call_explain(Call *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_line_of(&call_extras(call)->explanation, format, arguments);
  va_end(arguments);
}

bool call_require(Call *call, const char *name, jobject object) {
  if (!object) call_throw(call, THROW_NULL, "%s is null", name);
  return call_open(call);
}

bool call_check_java(Call *call) {
  JNIEnv *env = call->env;
  if (!(*env)->ExceptionCheck(env)) return true;
  jthrowable thrown = (*env)->ExceptionOccurred(env);
  (*env)->ExceptionClear(env);
  if (call->state != CALL_THROWN) {
    call_extras(call)->thrown = (*env)->NewGlobalRef(env, thrown);
    call->extras.throw_as = THROW_MEMORY;
    call->state = CALL_THROWN;
  }
  (*env)->DeleteLocalRef(env, thrown);
  return false;
}

bool call_ready_in_full(Call *call) {
  Library library = function_table[call->function].library;
  if (call->thread == &call_without_memory) {
    call_throw(call, THROW_MEMORY, "no memory for this thread's state");
  } else if (call->thread->callback_depth > 0 && library != LIBRARY_NVRTC) {
    call_refuse(call, CUDA_ERROR_NOT_PERMITTED,
                "A callback may not call CUDA, because the driver is waiting for it.\n"
                "Hand the work to another thread.");
  } else if (!symbol_exists(call->function)) {
    call->result = symbol_explain_missing(call->function, &call_extras(call)->explanation);
    call->state = CALL_REFUSED;
  } else {
    uses_enter(call);
  }
  return call_ok(call);
}

static uint8_t *align_up(uint8_t *address, size_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

void *call_allocate_raw(Call *call, size_t bytes, size_t alignment) {
  CallExtras *extras = call_extras(call);
  size_t start = (size_t)(align_up(call->arena + extras->arena_used, alignment) - call->arena);
  if (start <= CALL_ARENA && bytes <= CALL_ARENA - start) {
    extras->arena_used = start + bytes;
    return call->arena + start;
  }
  Block *block = bytes < SIZE_MAX / 2 ? malloc(sizeof(Block) + alignment + bytes) : NULL;
  if (!block) {
    call_throw(call, THROW_MEMORY, "no native memory for %" PRIu64 " bytes", (uint64_t)bytes);
    return NULL;
  }
  block->next = extras->blocks;
  extras->blocks = block;
  return align_up((uint8_t *)(block + 1), alignment);
}

void *call_allocate(Call *call, size_t bytes, size_t alignment) {
  void *memory = call_allocate_raw(call, bytes, alignment);
  return memory ? memset(memory, 0, bytes) : NULL;
}

void *call_defer(Call *call, When when, Step step, size_t bytes) {
  Deferred *deferred = call_allocate(call, sizeof(Deferred) + bytes, _Alignof(Deferred));
  if (!deferred) return NULL;
  deferred->when = when;
  deferred->step = step;
  CallExtras *extras = &call->extras;
  *(extras->last_step ? &extras->last_step->next : &extras->first_step) = deferred;
  extras->last_step = deferred;
  return deferred->data;
}

static void drop_reference(Call *call, void *data) {
  jobject held = *(jobject *)data;
  if (held) (*call->env)->DeleteGlobalRef(call->env, held);
}

jobject call_hold(Call *call, jobject object) {
  jobject *held =
      object ? (jobject *)call_defer(call, WHEN_DONE, drop_reference, sizeof(jobject)) : NULL;
  if (!held) return NULL;
  *held = (*call->env)->NewGlobalRef(call->env, object);
  if (!*held) call_throw(call, THROW_MEMORY, "no memory for a reference");
  return *held;
}

static void run_steps(Call *call, When when) {
  for (Deferred *deferred = call->extras.first_step; deferred; deferred = deferred->next) {
    if (deferred->when == when && (when != WHEN_OUTPUTS_COUNT || call_open(call))) {
      deferred->step(call, deferred->data);
    }
  }
}

static void throw_now(Call *call) {
  JNIEnv *env = call->env;
  CallExtras *extras = &call->extras;
  if (extras->thrown) {
    (*env)->Throw(env, extras->thrown);
    (*env)->DeleteGlobalRef(env, extras->thrown);
    return;
  }
  Text message = {0};
  const char *explanation = extras->explanation.characters;
  text_add(&message, "%s: %s", call->name, explanation ? explanation : "no native memory");
  java_throw(env, extras->throw_as, message.characters ? message.characters : call->name);
  text_free(&message);
}

static void report(Call *call) {
  const CallExtras *extras = &call->extras;
  jbyteArray function = java_bytes(call, call->name);
  jbyteArray subject = java_bytes(call, extras->subject);
  jbyteArray explanation = java_bytes(call, extras->explanation.characters);
  if (call->state == CALL_THROWN) return;
  java_void(call, UPCALL_FAILED, function_table[call->function].library, call->result, function,
            subject, explanation);
}

jint call_finish(Call *call) {
  CallExtras *extras = call_extras(call);
  bool succeeded = call_ok(call);
  // Programs poll for this one, and it needs no words.
  bool polled = call_failed(call) && call->result == CUDA_ERROR_NOT_READY;
  if (call_failed(call) && !polled) diagnose(call);
  if (call_has_outputs(call)) run_steps(call, WHEN_OUTPUTS_COUNT);
  uses_leave(call, succeeded);
  if (!succeeded) run_steps(call, WHEN_FAILED);
  for (Handle orphan = handle_take_orphan(); orphan; orphan = handle_take_orphan()) {
    java_void(call, UPCALL_RELEASE_OWNER, (jlong)orphan);
  }
  if (call->state != CALL_THROWN && call->result != 0 && !polled) report(call);
  run_steps(call, WHEN_DONE);
  if (call->state == CALL_THROWN) throw_now(call);
  text_free(&extras->explanation);
  while (extras->blocks) {
    Block *block = extras->blocks;
    extras->blocks = block->next;
    free(block);
  }
  return call->result;
}
