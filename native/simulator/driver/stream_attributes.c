// A stream's hints, which the simulator remembers but need not act on.
#include "stream.h"

// Where the stream keeps an attribute, in the form that CUstreamAttrValue starts with.
static CUresult locate(Stream *stream, CUstreamAttrID attribute, void **place, size_t *size) {
  switch (attribute) {
    case CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      *place = &stream->hints.window;
      *size = sizeof stream->hints.window;
      return CUDA_SUCCESS;
    case CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY:
      *place = &stream->hints.synchronization;
      *size = sizeof stream->hints.synchronization;
      return CUDA_SUCCESS;
    case CU_STREAM_ATTRIBUTE_PRIORITY:
      *place = &stream->hints.priority;
      *size = sizeof stream->hints.priority;
      return CUDA_SUCCESS;
    default:
      (void)fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator lacks stream attribute %d", attribute);
      return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult cuStreamGetAttribute(CUstream hStream, CUstreamAttrID attr, CUstreamAttrValue *value_out) {
  ENTER();
  FIND_STREAM(hStream);
  NOT_NULL(value_out);
  void *place;
  size_t size;
  TRY(locate(stream, attr, &place, &size));
  memcpy(value_out, place, size);
  return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): cuda.h has two names
CUresult cuStreamSetAttribute(CUstream hStream, CUstreamAttrID attr,
                              const CUstreamAttrValue *value) {
  ENTER();
  FIND_STREAM(hStream);
  NOT_NULL(value);
  void *place;
  size_t size;
  TRY(locate(stream, attr, &place, &size));
  REQUIRE(attr != CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY ||
              (value->syncPolicy >= CU_SYNC_POLICY_AUTO &&
               value->syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC),
          "Unknown synchronisation policy %d", value->syncPolicy);
  memcpy(place, value, size);
  stream->hints.priority = stream_priority_in_range(stream->hints.priority);
  return CUDA_SUCCESS;
}

CUresult cuStreamCopyAttributes(CUstream dst, CUstream src) {
  ENTER();
  FIND_STREAM(dst);
  Stream *source = NULL;
  TRY(stream_find(src, &source));
  REQUIRE(source->object.context == stream->object.context,
          "The streams are of different contexts");
  stream->hints = source->hints;
  return CUDA_SUCCESS;
}
