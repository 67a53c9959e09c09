// How a copy of a given size is cut up. docs/performance.md has the curves behind the numbers.
#ifndef CU4J_TRANSFER_PLAN_H
#define CU4J_TRANSFER_PLAN_H

#include <stdbool.h>
#include <stddef.h>

#include "transfer_bytes.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

// Staging is pinned and lent in blocks of this size.
#define TRANSFER_BLOCK_BYTES (2 * MIB)
#define TRANSFER_MAX_BLOCKS (64 * MIB / TRANSFER_BLOCK_BYTES)
#define TRANSFER_MAX_SLOTS 16
// These keep up with the link. With more, the device's writes to the staging slow down by a third.
#define TRANSFER_DOWNLOAD_THREADS 10
// About what one core copies.
#define TRANSFER_BYTES_PER_NANOSECOND 8

typedef struct {
  size_t piece;  // Bytes in one driver copy: a power of two, at most a block. 0: do not stage.
  size_t grain;  // Bytes that a thread moves at a time: a power of two, at most a piece.
  size_t slots;  // Pieces under way at once.
  int workers;   // Threads wanted beside the caller.
  BytesTarget target;
} TransferPlan;

TransferPlan transfer_plan(size_t bytes, bool to_device, int threads);

#endif
