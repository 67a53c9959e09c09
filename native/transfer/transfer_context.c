#include "transfer_context.h"

#include "driver.h"

bool transfer_context_find(CUstream stream, TransferContext *context) {
  unsigned long long id = 0;
  if (DRIVER(cuCtxGetCurrent)(&context->handle) || !context->handle) return false;
  if (DRIVER(cuCtxGetId)(context->handle, &id)) return false;
  context->id = id;
  if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) return true;
  CUcontext owner = NULL;
  return DRIVER(cuStreamGetCtx)(stream, &owner) == CUDA_SUCCESS && owner == context->handle;
}

CUstreamCaptureMode transfer_capture_relax(void) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
  return mode;
}

void transfer_capture_restore(CUstreamCaptureMode mode) {
  DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
}

CUresult transfer_await_stream(CUstream stream) {
  CUstreamCaptureMode mode = transfer_capture_relax();
  CUresult result = DRIVER(cuStreamSynchronize)(stream);
  transfer_capture_restore(mode);
  return result;
}
