#include "keep.h"

#include "allocations.h"
#include "callback.h"
#include "context.h"
#include "java.h"
#include "uses.h"

// A callback has its id from the start, and a buffer only once something must keep it.
typedef struct Lent {
  struct Lent *next;
  jlong id;
  jobject buffer;
  const void *address;
} Lent;

static void release_unused(Call *call, void *data) {
  const Lent *lent = data;
  if (lent->id) java_long(call, UPCALL_RELEASE, lent->id);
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
  lent->id = java_long(call, UPCALL_KEEP, callback, payload);
  return (void *)lent->id;
}

void keep_borrowed(Call *call, const HostMemory *host) {
  if (!call_open(call)) return;
  if (host->sort == HOST_HEAP) call_extras(call)->heap_parameter = host->name;
  Lent *lent = host->sort == HOST_DIRECT ? lend(call) : NULL;
  if (lent) {
    lent->buffer = host->storage;
    lent->address = host->address;
  }
}

void keep_refuse_heap(Call *call) {
  if (!call->has_extras || !call->extras.heap_parameter) return;
  call_throw(call, THROW_ARGUMENT,
             "%s is a Java array, which the JVM moves, and CUDA would keep its address. "
             "Use memory from cuMemAllocHost, or a direct buffer.",
             call->extras.heap_parameter);
}

// Gives every lent thing an id.
static Lent *identified(Call *call) {
  keep_refuse_heap(call);
  if (!call->has_extras || !call_open(call)) return NULL;
  for (Lent *lent = call->extras.lent; lent; lent = lent->next) {
    if (!lent->id) lent->id = java_long(call, UPCALL_KEEP, lent->buffer, NULL);
  }
  return call_open(call) ? call->extras.lent : NULL;
}

void keep_tie(Call *call, Handle owner, int how) {
  if (!call->has_extras || !call->extras.lent) return;
  if (how != KEEP_FOR_USER_OBJECT) handle_set_flags(owner, HANDLE_KEEPS);
  for (const Lent *lent = call->extras.lent; lent; lent = lent->next) {
    if (lent->id) java_void(call, UPCALL_KEEP_WITH, lent->id, (jlong)owner, how);
  }
}

void keep_with_handle(Call *call, Handle owner) {
  if (identified(call)) keep_tie(call, owner, KEEP_UNTIL_OWNER_DIES);
}

// The driver passes a user object on to clones, parents and executables, and ends it with the last.
void keep_for_graph(Call *call, CUgraph graph) {
  for (const Lent *lent = identified(call); lent && call_ok(call); lent = lent->next) {
    CUuserObject object = NULL;
    call->result = DRIVER(cuUserObjectCreate)(&object, (void *)lent->id, trampoline_release, 1,
                                              CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (!call_ok(call)) return;
    call->result = DRIVER(cuGraphRetainUserObject)(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (!call_ok(call)) DRIVER(cuUserObjectRelease)(object, 1);
  }
}

void keep_for_node(Call *call, Handle node) {
  HandleExtent graph;
  if (handle_extent(handle_owner(node), &graph)) {
    keep_for_graph(call, (CUgraph)graph.address);
  } else {
    keep_with_handle(call, context_current(call->thread));
  }
}

void keep_for_executable(Call *call, Handle executable) {
  keep_with_handle(call, executable ? executable : context_current(call->thread));
}

void keep_until_idle(UNUSED Call *call, Handle executable) {
  HandleInfo info;
  HandleExtent context;
  if (!handle_info(executable, &info) || !(info.flags & HANDLE_KEEPS)) return;
  bool pushed = handle_extent(info.context, &context) &&
                DRIVER(cuCtxPushCurrent)((CUcontext)context.address) == CUDA_SUCCESS;
  DRIVER(cuCtxSynchronize)();
  if (pushed) DRIVER(cuCtxPopCurrent)(NULL);
}

bool keep_is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  bool legacy = stream == NULL || stream == CU_STREAM_LEGACY;
  return !legacy && DRIVER(cuStreamIsCapturing)(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void keep_for_stream(Call *call, CUstream stream) {
  if (!call->has_extras || !(call->extras.lent || call->extras.heap_parameter)) return;
  if (keep_is_capturing(stream)) {
    CUstreamCaptureStatus status;
    CUgraph graph = NULL;
    keep_refuse_heap(call);
    DRIVER(cuStreamGetCaptureInfo_v11030)(stream, &status, NULL, &graph, NULL, NULL);
    // A capture that has already failed has no graph, and the driver refuses the call.
    if (graph) keep_for_graph(call, graph);
    return;
  }
  // The driver skips host functions after a context's error, so those go with the context.
  HandleInfo info = {0};
  handle_info(uses_find(call, KIND_CUstream), &info);
  keep_tie(call, info.context ? info.context : context_current(call->thread), KEEP_UNTIL_RUN);
}

void keep_until_copied(Call *call, CUstream stream) {
  if (!call->has_extras) return;
  bool transient = call->extras.heap_parameter != NULL;
  for (const Lent *lent = call->extras.lent; lent; lent = lent->next) {
    // A buffer that is pinned is kept by its registration.
    transient |= !lent->id && !memory_is_known((uint64_t)lent->address);
  }
  if (transient) call->result = DRIVER(cuStreamSynchronize)(stream);
}
