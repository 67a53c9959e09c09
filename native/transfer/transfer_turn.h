// Gives a staged copy the place in its stream that the driver's own copy would have taken.
#ifndef CU4J_TRANSFER_TURN_H
#define CU4J_TRANSFER_TURN_H

#include "transfer_context.h"

// Waits for the work that a copy queued on the stream now would come after. With a `patience`, in
// nanoseconds, it gives CUDA_ERROR_NOT_READY rather than wait for longer. `context` is current.
CUresult transfer_await_turn(TransferContext context, CUstream stream, uint64_t patience);

#endif
