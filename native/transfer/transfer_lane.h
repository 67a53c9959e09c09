// A private stream and its events, lent to one copy at a time and kept for its context's next.
// Only a copy that has staging takes one, so a context has no more lanes than there are blocks.
#ifndef CU4J_TRANSFER_LANE_H
#define CU4J_TRANSFER_LANE_H

#include <cuda.h>
#include <stdbool.h>

#include "transfer_context.h"
#include "transfer_plan.h"

typedef struct {
  CUevent event;  // NULL for none.
  unsigned flags;
} SpareEvent;

typedef struct TransferLane {
  CUstream stream;
  CUevent copied[TRANSFER_MAX_SLOTS];
  SpareEvent spare;  // Any copy may take it, whoever has the lane.
  TransferContext context;
  bool lent;
  bool doomed;
  struct TransferLane *next;
} TransferLane;

// `context` is current. NULL when no lane can be made.
TransferLane *transfer_lane_take(TransferContext context);
void transfer_lane_return(TransferLane *lane);
// Each lane has room for one event of its context. False when there is no room.
bool transfer_lanes_keep_spare(TransferContext context, SpareEvent spare);
SpareEvent transfer_lanes_take_spare(TransferContext context);
// Waits for the context's copies under way, and releases its lanes.
void transfer_lanes_end(CUcontext context);

#endif
