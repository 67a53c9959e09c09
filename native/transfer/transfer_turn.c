#include "transfer_turn.h"

#include "driver.h"
#include "os.h"
#include "transfer_lane.h"

// Making and destroying an event would add several percent to a small copy, so lanes keep spares.
static CUresult take_event(TransferContext context, SpareEvent *turn) {
  unsigned context_flags = 0;
  CUresult result = DRIVER(cuCtxGetFlags)(&context_flags);
  if (result) return result;
  // A program that asked to sleep while it waits for the device should not spin here.
  bool sleeps = (context_flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_BLOCKING_SYNC;
  unsigned flags = CU_EVENT_DISABLE_TIMING | (sleeps ? CU_EVENT_BLOCKING_SYNC : 0);
  *turn = transfer_lanes_take_spare(context);
  if (turn->event && turn->flags == flags) return CUDA_SUCCESS;
  if (turn->event) DRIVER(cuEventDestroy)(turn->event);
  turn->flags = flags;
  return DRIVER(cuEventCreate)(&turn->event, flags);
}

static CUresult poll_event(CUevent event, uint64_t patience) {
  uint64_t end = os_nanoseconds() + patience;
  CUresult result = DRIVER(cuEventQuery)(event);
  while (result == CUDA_ERROR_NOT_READY && os_nanoseconds() < end)
    result = DRIVER(cuEventQuery)(event);
  return result ? result : DRIVER(cuEventSynchronize)(event);
}

// An event, unlike a synchronise, also waits for what the legacy stream's rules put before it.
CUresult transfer_await_turn(TransferContext context, CUstream stream, uint64_t patience) {
  SpareEvent turn;
  CUresult result = take_event(context, &turn);
  if (result) return result;
  result = DRIVER(cuEventRecord)(turn.event, stream);
  if (!result)
    result = patience ? poll_event(turn.event, patience) : DRIVER(cuEventSynchronize)(turn.event);
  bool sound = !result || result == CUDA_ERROR_NOT_READY;
  if (!sound || !transfer_lanes_keep_spare(context, turn)) DRIVER(cuEventDestroy)(turn.event);
  return result;
}
