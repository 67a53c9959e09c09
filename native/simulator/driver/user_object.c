// User objects: a destructor that runs, on a thread of ours, when the last share is given up.
#include "graph.h"
#include "stream.h"

typedef struct {
  Object object;
  Work *destructor;
  uint64_t program_references;
} UserObject;

// A graph's references to one user object.
typedef struct {
  Object object;
  UserObject *target;  // held
  uint64_t count;
} Share;

static void dispose_user_object(void *object) {
  UserObject *user = object;
  Stream *stream = housekeeping_stream();
  if (stream) object_release(stream_enqueue(stream, user->destructor, NULL));
  object_release(user->destructor);
}

static const Class USER_OBJECT = {"user object", CUDA_ERROR_INVALID_VALUE, NULL,
                                  dispose_user_object};

// The handle owns one reference and each share another. It lasts until it is the only owner.
static void destroy_if_unused(UserObject *user) {
  if (user->program_references == 0 && user->object.references == 1) object_destroy(user);
}

static void dispose_share(void *object) {
  UserObject *user = ((Share *)object)->target;
  object_release(user);
  destroy_if_unused(user);
}

static const Class SHARE = {.name = "share", .dispose = dispose_share};

static Share *find_share(const List *shares, const UserObject *user) {
  for (size_t i = 0; i < shares->count; i++) {
    Share *share = shares->items[i];
    if (share->target == user) return share;
  }
  return NULL;
}

static CUresult add_share(List *shares, UserObject *user, uint64_t count) {
  Share *share = find_share(shares, user);
  if (!share) {
    OWNED(Share, made) = object_new(&SHARE, sizeof *made, NULL);
    ALLOCATED(made);
    made->target = object_retain(user);
    ALLOCATED(list_add(shares, made));
    share = object_retain(made);
  }
  share->count += count;
  return CUDA_SUCCESS;
}

CUresult user_objects_copy(List *to, const List *from) {
  for (size_t i = 0; i < from->count; i++) {
    const Share *share = from->items[i];
    TRY(add_share(to, share->target, share->count));
  }
  return CUDA_SUCCESS;
}

static CUresult check_count(unsigned count, uint64_t most) {
  REQUIRE(count > 0 && count <= most, "The count %u is not between 1 and %" PRIu64, count, most);
  return CUDA_SUCCESS;
}

CUresult cuUserObjectCreate(CUuserObject *object_out, void *ptr, CUhostFn destroy,
                            unsigned initialRefcount, unsigned flags) {
  ENTER();
  NOT_NULL(object_out);
  TRY(check_count(initialRefcount, INT32_MAX));
  REQUIRE(flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC,
          "flags must be CU_USER_OBJECT_NO_DESTRUCTOR_SYNC");
  OWNED(Work, destructor) = NULL;
  TRY(host_work(&(CUDA_HOST_NODE_PARAMS){destroy, ptr}, &destructor));
  UserObject *user = object_publish(&USER_OBJECT, sizeof *user, NULL);
  ALLOCATED(user);
  user->destructor = object_retain(destructor);
  user->program_references = initialRefcount;
  *object_out = user->object.handle;
  return CUDA_SUCCESS;
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned count) {
  ENTER();
  FIND(UserObject, user, USER_OBJECT, object);
  TRY(check_count(count, INT32_MAX));
  user->program_references += count;
  return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  ENTER();
  FIND(UserObject, user, USER_OBJECT, object);
  TRY(check_count(count, user->program_references));
  user->program_references -= count;
  destroy_if_unused(user);
  return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count,
                                 unsigned flags) {
  ENTER();
  FIND(Graph, owner, GRAPH, graph);
  FIND(UserObject, user, USER_OBJECT, object);
  REQUIRE(flags <= CU_GRAPH_USER_OBJECT_MOVE, "Invalid flags 0x%x", flags);
  TRY(check_count(count, flags ? user->program_references : INT32_MAX));
  TRY(add_share(&owner->user_objects, user, count));
  if (flags) user->program_references -= count;
  return CUDA_SUCCESS;
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  ENTER();
  FIND(Graph, owner, GRAPH, graph);
  FIND(UserObject, user, USER_OBJECT, object);
  Share *share = find_share(&owner->user_objects, user);
  if (!share) return CUDA_SUCCESS;
  TRY(check_count(count, share->count));
  share->count -= count;
  if (share->count == 0) {
    list_remove(&owner->user_objects, share);
    object_release(share);
  }
  return CUDA_SUCCESS;
}
