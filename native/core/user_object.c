#include "user_object.h"

#include "keep.h"

void user_object_created(Call *call) { keep_tie(call, call->given, KEEP_FOR_USER_OBJECT); }

static bool take(Call *call, Handle handle, unsigned count, uint32_t *left) {
  if (!handle || handle_take(handle, count, left)) return true;
  call_refuse(call, CUDA_ERROR_INVALID_VALUE,
              "The program holds %u references to object, and the call gives up %u.",
              (unsigned)*left, count);
  return false;
}

CUresult user_object_release(Call *call, CUuserObject object, Handle handle, unsigned count) {
  uint32_t left = 0;
  if (!take(call, handle, count, &left)) return call->result;
  CUresult result = DRIVER(cuUserObjectRelease)(object, count);
  HandleExtent extent;
  if (result != CUDA_SUCCESS) {
    handle_retain(handle, count);
  } else if (left == 0 && handle_extent(handle, &extent) && !(extent.flags & HANDLE_SHARED)) {
    handle_kill(handle, call->name);
  }
  return result;
}

// Once a graph has a reference, only the destructor can tell that the object is gone.
CUresult user_object_share(Call *call, CUgraph graph, CUuserObject object, Handle handle,
                           unsigned count, unsigned flags) {
  unsigned moved = flags & CU_GRAPH_USER_OBJECT_MOVE ? count : 0;
  uint32_t left = 0;
  if (!take(call, handle, moved, &left)) return call->result;
  handle_set_flags(handle, HANDLE_SHARED);
  CUresult result = DRIVER(cuGraphRetainUserObject)(graph, object, count, flags);
  if (result != CUDA_SUCCESS) handle_retain(handle, moved);
  return result;
}
