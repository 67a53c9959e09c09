#include "transfer.h"

#include <stdint.h>
#include <stdlib.h>

#include "driver.h"
#include "os.h"
#include "transfer_context.h"
#include "transfer_crowding.h"
#include "transfer_lane.h"
#include "transfer_pipeline.h"
#include "transfer_plan.h"
#include "transfer_range.h"
#include "transfer_spool.h"
#include "transfer_staging.h"
#include "transfer_turn.h"
#include "transfer_workers.h"

#define STACK_BYTES (16 * KIB)
#define BOUNCE_BYTES MIB
#define BOUNCES_PER_RETRY 4
// Below this size the driver queues an upload of pageable memory behind a kernel without waiting.
#define QUEUED_BYTES (4 * MIB)

void transfer_configure(int threads, void *(*attach)(void), void (*detach)(void)) {
  transfer_workers_configure(threads, attach, detach);
}

void transfer_context_ending(CUcontext context) {
  if (!context) return;
  transfer_lanes_end(context);
  transfer_staging_end(context);
  transfer_spool_end(context);
}

static bool is_spooled(const Transfer *transfer) { return transfer->to_device && transfer->async; }

// One driver copy of the transfer's first bytes, by way of pageable `buffer`.
static CUresult bounce(const Transfer *transfer, size_t bytes, void *buffer) {
  if (is_spooled(transfer)) return transfer_spool(transfer, bytes);
  TransferHost *host = transfer->host;
  TransferPart part = {transfer->offset, bytes, buffer, transfer->to_device, BYTES_TO_OWN_CACHE};
  CUresult result = CUDA_SUCCESS;
  if (transfer->to_device) {
    host->move(host, transfer->thread, part);
    result = transfer_host_result(host);
    return result ? result : DRIVER(cuMemcpyHtoD)(transfer->device, buffer, bytes);
  }
  if (transfer->async) {
    result = DRIVER(cuMemcpyDtoHAsync)(buffer, transfer->device, bytes, transfer->stream);
    if (!result) result = transfer_await_stream(transfer->stream);
  } else {
    result = DRIVER(cuMemcpyDtoH)(buffer, transfer->device, bytes);
  }
  if (result) return result;
  host->move(host, transfer->thread, part);
  return transfer_host_result(host);
}

static CUresult bounce_whole(const Transfer *transfer) {
  if (is_spooled(transfer)) return transfer_spool(transfer, transfer->bytes);
  uint8_t small[STACK_BYTES];
  if (transfer->bytes <= sizeof small) return bounce(transfer, transfer->bytes, small);
  void *buffer = malloc(transfer->bytes);
  if (!buffer) return CUDA_ERROR_OUT_OF_MEMORY;
  CUresult result = bounce(transfer, transfer->bytes, buffer);
  free(buffer);
  return result;
}

// False, with nothing copied, when the copy has to go another way.
static bool stage_in_turn(const Transfer *transfer, TransferPlan plan, TransferRange range,
                          TransferContext context, CUstream stream, CUresult *result) {
  // A caller holds nothing while it waits, and waits only where the driver would, or for less time
  // than staging then saves.
  bool queues = is_spooled(transfer) && transfer->bytes < QUEUED_BYTES;
  uint64_t patience = queues ? transfer->bytes / TRANSFER_BYTES_PER_NANOSECOND : 0;
  CUresult turn = transfer_await_turn(context, stream, patience);
  if (turn == CUDA_ERROR_NOT_READY) return false;
  *result = turn;
  if (turn) return true;

  size_t ring = plan.piece * plan.slots;
  size_t room = transfer->bytes < ring ? transfer->bytes : ring;
  TransferStaging staging;
  transfer_staging_take(&staging, context, (room - 1) / TRANSFER_BLOCK_BYTES + 1);
  TransferLane *lane = staging.count ? transfer_lane_take(context) : NULL;
  if (lane) {
    // Our own stream keeps the staging from queueing behind what other threads enqueue meanwhile.
    // Managed memory may be attached to the caller's stream alone.
    *result = transfer_pipeline_run(transfer, plan, &staging, lane,
                                    range == RANGE_MANAGED ? stream : lane->stream);
    transfer_lane_return(lane);
  }
  transfer_staging_return(&staging);
  return lane != NULL;
}

static bool stage(const Transfer *transfer, TransferPlan plan, TransferRange range,
                  CUresult *result) {
  CUstream stream = transfer->async ? transfer->stream : NULL;
  TransferContext context;
  if (!transfer_context_find(stream, &context)) return false;
  CUstreamCaptureMode mode = transfer_capture_relax();
  bool staged = stage_in_turn(transfer, plan, range, context, stream, result);
  transfer_capture_restore(mode);
  return staged;
}

static TransferPlan plan_for(const Transfer *transfer) {
  const TransferHost *host = transfer->host;
  int threads = transfer_workers_threads();
  if (host->most_threads && threads > host->most_threads) threads = host->most_threads;
  bool only_copies = !host->doubles && !host->least_grain;
  if (!transfer->to_device && only_copies && threads > TRANSFER_DOWNLOAD_THREADS)
    threads = TRANSFER_DOWNLOAD_THREADS;
  TransferPlan plan = transfer_plan(transfer->bytes, transfer->to_device, threads);
  if (plan.workers && host->doubles)
    plan.workers = transfer_plan(2 * transfer->bytes, transfer->to_device, threads).workers;
  if (plan.workers && transfer_is_crowded(transfer->bytes, os_nanoseconds()))
    plan = transfer_plan(transfer->bytes, transfer->to_device, 1);
  while (plan.grain < host->least_grain && plan.grain < plan.piece) plan.grain *= 2;
  return plan;
}

// Bounces piece by piece until staging can be had for the rest.
static CUresult bounce_until_staged(Transfer rest, TransferRange range) {
  void *buffer = malloc(BOUNCE_BYTES);
  if (!buffer) return CUDA_ERROR_OUT_OF_MEMORY;
  CUresult result = CUDA_SUCCESS;
  for (size_t pieces = 1; rest.bytes && !result; pieces++) {
    size_t bytes = rest.bytes < BOUNCE_BYTES ? rest.bytes : BOUNCE_BYTES;
    result = bounce(&rest, bytes, buffer);
    rest.offset += bytes;
    rest.device += bytes;
    rest.bytes -= bytes;
    if (result || pieces % BOUNCES_PER_RETRY) continue;
    TransferPlan plan = plan_for(&rest);
    if (plan.piece && stage(&rest, plan, range, &result)) break;
  }
  free(buffer);
  return result;
}

CUresult transfer_run(const Transfer *transfer) {
  TransferPlan plan = plan_for(transfer);
  bool earned = plan.piece && transfer_staging_earn(transfer->bytes);
  if (!earned && transfer->bytes <= BOUNCE_BYTES) return bounce_whole(transfer);
  TransferRange range = transfer_range(transfer);
  // In one piece, the driver gives its own verdict on a doubtful range, and its own explanation.
  if (range == RANGE_DOUBTFUL) return bounce_whole(transfer);
  CUresult result = CUDA_SUCCESS;
  if (earned && stage(transfer, plan, range, &result)) return result;
  if (transfer->bytes <= BOUNCE_BYTES) return bounce_whole(transfer);
  return bounce_until_staged(*transfer, range);
}

bool transfer_run_if_faster(const Transfer *transfer, CUresult *result) {
  // The driver reads native memory in place, so staging pays only with several threads.
  TransferPlan plan = plan_for(transfer);
  if (!plan.workers) return false;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  CUstream stream = transfer->async ? transfer->stream : NULL;
  if (DRIVER(cuStreamIsCapturing)(stream, &capture) || capture) return false;
  TransferRange range = transfer_range(transfer);
  return range != RANGE_DOUBTFUL && transfer_staging_earn(transfer->bytes) &&
         stage(transfer, plan, range, result);
}
