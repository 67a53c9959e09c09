#include "transfer_lane.h"

#include <stdlib.h>

#include "driver.h"
#include "os.h"

static OsMutex lock = OS_MUTEX_INIT;
static OsCondition returned = OS_CONDITION_INIT;
static TransferLane *lanes;

static void destroy(TransferLane *lane) {
  for (size_t i = 0; i < TRANSFER_MAX_SLOTS; i++) {
    if (lane->copied[i]) DRIVER(cuEventDestroy)(lane->copied[i]);
  }
  if (lane->spare.event) DRIVER(cuEventDestroy)(lane->spare.event);
  if (lane->stream) DRIVER(cuStreamDestroy)(lane->stream);
  free(lane);
}

static TransferLane *create(TransferContext context) {
  TransferLane *lane = calloc(1, sizeof *lane);
  if (!lane) return NULL;
  CUresult result = DRIVER(cuStreamCreate)(&lane->stream, CU_STREAM_NON_BLOCKING);
  for (size_t i = 0; i < TRANSFER_MAX_SLOTS && !result; i++) {
    result = DRIVER(cuEventCreate)(&lane->copied[i], CU_EVENT_DISABLE_TIMING);
  }
  if (result) {
    destroy(lane);
    return NULL;
  }
  lane->context = context;
  lane->lent = true;
  return lane;
}

static void unlink_lane(const TransferLane *lane) {
  TransferLane **link = &lanes;
  while (*link != lane) link = &(*link)->next;
  *link = lane->next;
}

TransferLane *transfer_lane_take(TransferContext context) {
  TransferLane *found = NULL;
  os_mutex_lock(&lock);
  for (TransferLane *lane = lanes, *next; lane && !found; lane = next) {
    next = lane->next;
    if (lane->lent || lane->context.handle != context.handle) continue;
    if (lane->context.id == context.id) {
      found = lane;
      found->lent = true;
    } else {
      // Another library ended that context, and the stream and events went with it.
      unlink_lane(lane);
      free(lane);
    }
  }
  os_mutex_unlock(&lock);
  if (found) return found;

  found = create(context);
  if (!found) return NULL;
  os_mutex_lock(&lock);
  found->next = lanes;
  lanes = found;
  os_mutex_unlock(&lock);
  return found;
}

void transfer_lane_return(TransferLane *lane) {
  os_mutex_lock(&lock);
  lane->lent = false;
  if (lane->doomed) {
    // The context may be gone by now, so the stream and events are left to go with it.
    unlink_lane(lane);
    free(lane);
    os_condition_broadcast(&returned);
  }
  os_mutex_unlock(&lock);
}

// Swaps with a lane that has an event for one that has none, or the other way round.
static SpareEvent swap_spare(TransferContext context, SpareEvent spare) {
  os_mutex_lock(&lock);
  for (TransferLane *lane = lanes; lane; lane = lane->next) {
    bool serves = lane->context.handle == context.handle && lane->context.id == context.id;
    if (!serves || lane->doomed || !lane->spare.event == !spare.event) continue;
    SpareEvent given = spare;
    spare = lane->spare;
    lane->spare = given;
    break;
  }
  os_mutex_unlock(&lock);
  return spare;
}

bool transfer_lanes_keep_spare(TransferContext context, SpareEvent spare) {
  return !swap_spare(context, spare).event;
}

SpareEvent transfer_lanes_take_spare(TransferContext context) {
  return swap_spare(context, (SpareEvent){0});
}

static bool doomed_lane_is_copying(CUcontext context) {
  for (const TransferLane *lane = lanes; lane; lane = lane->next) {
    if (lane->context.handle == context && lane->doomed) return true;
  }
  return false;
}

void transfer_lanes_end(CUcontext context) {
  TransferLane *idle = NULL;
  os_mutex_lock(&lock);
  for (TransferLane *lane = lanes, *next; lane; lane = next) {
    next = lane->next;
    if (lane->context.handle != context) continue;
    lane->doomed = true;
    if (!lane->lent) {
      unlink_lane(lane);
      lane->next = idle;
      idle = lane;
    }
  }
  while (doomed_lane_is_copying(context)) os_condition_wait(&returned, &lock);
  os_mutex_unlock(&lock);

  // A primary context outlives a release that is not its last, so what is still alive is destroyed.
  unsigned long long id = 0;
  bool alive = idle && DRIVER(cuCtxGetId)(context, &id) == CUDA_SUCCESS;
  for (TransferLane *next; idle; idle = next) {
    next = idle->next;
    if (alive && idle->context.id == id) {
      destroy(idle);
    } else {
      free(idle);
    }
  }
}
