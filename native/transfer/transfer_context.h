// What the engine must know of the context that a copy runs in.
#ifndef CU4J_TRANSFER_CONTEXT_H
#define CU4J_TRANSFER_CONTEXT_H

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

// A handle is reused after a destroy and kept across a reset. The id is neither.
typedef struct {
  CUcontext handle;
  uint64_t id;
} TransferContext;

// False unless a context is current, and the stream is one of its own.
bool transfer_context_find(CUstream stream, TransferContext *context);

// Between these two, the thread's waits and pinning break no capture that has begun elsewhere.
CUstreamCaptureMode transfer_capture_relax(void);
void transfer_capture_restore(CUstreamCaptureMode mode);

// Waits for the stream, and breaks no capture.
CUresult transfer_await_stream(CUstream stream);

#endif
