#include "keep.h"

#include "java.h"

static void release_unused(Call *call, void *data) {
  const Lent *lent = data;
  if (lent->id) java_long(call, &upcalls[UPCALL_RELEASE], lent->id);
}

static Lent *lend(Call *call) {
  Lent *lent = call_defer(call, WHEN_FAILED, release_unused, sizeof *lent);
  if (lent) {
    lent->next = call->extras.lent;
    call->extras.lent = lent;
  }
  return lent;
}

void *keep_callback(Call *call, const char *name, jobject callback, jobject payload) {
  Lent *lent = call_require(call, name, callback) ? lend(call) : NULL;
  if (!lent) return NULL;
  lent->id = java_long(call, &upcalls[UPCALL_KEEP], callback, payload);
  return (void *)lent->id;
}

void keep_buffer(Call *call, jobject buffer, const void *address) {
  Lent *lent = lend(call);
  if (lent) {
    lent->buffer = buffer;
    lent->address = address;
  }
}

void keep_share(Call *call, jlong id) {
  Lent *lent = lend(call);
  if (lent) lent->id = java_long(call, &upcalls[UPCALL_SHARE], id);
}

void keep_refuse_heap(Call *call) {
  if (!call->has_extras || !call->extras.heap_parameter) return;
  call_throw(call, THROW_ARGUMENT,
             "%s is a Java array, which the JVM moves, and CUDA would keep its address. "
             "Use memory from cuMemAllocHost, or a direct buffer.",
             call->extras.heap_parameter);
}

const Lent *keep_identified(Call *call) {
  keep_refuse_heap(call);
  if (!call->has_extras || !call_open(call)) return NULL;
  for (Lent *lent = call->extras.lent; lent; lent = lent->next) {
    if (!lent->id) lent->id = java_long(call, &upcalls[UPCALL_KEEP], lent->buffer, NULL);
  }
  return call_open(call) ? call->extras.lent : NULL;
}

void keep_tie(Call *call, Handle owner, int how) {
  if (!call->has_extras || !call->extras.lent) return;
  if (how != KEEP_FOR_USER_OBJECT) handle_set_flags(owner, HANDLE_KEEPS);
  for (const Lent *lent = call->extras.lent; lent; lent = lent->next) {
    if (lent->id) java_void(call, &upcalls[UPCALL_KEEP_WITH], lent->id, (jlong)owner, how);
  }
}

bool keep_one(Call *call, Lent *buffer, Handle owner) {
  buffer->id = java_long(call, &upcalls[UPCALL_KEEP], buffer->buffer, NULL);
  handle_set_flags(owner, HANDLE_KEEPS);
  java_void(call, &upcalls[UPCALL_KEEP_WITH], buffer->id, (jlong)owner, KEEP_UNTIL_OWNER_DIES);
  return call_open(call);
}

void keep_with_handle(Call *call, Handle owner) {
  if (keep_identified(call)) keep_tie(call, owner, KEEP_UNTIL_OWNER_DIES);
}
