#include "capture.h"

#include "graph.h"

struct Capture {
  Object object;
  Graph *graph;  // NULL once the capture has ended
  Stream *origin;
  List streams;
  CUstreamCaptureMode mode;
  uint64_t thread;
  bool invalidated;
};

static const Class CAPTURE = {.name = "capture"};

static List open_captures;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

bool capture_is_open(const Capture *capture) { return capture->graph != NULL; }

void capture_invalidate(Capture *capture) { capture->invalidated = true; }

CUresult capture_status(const Capture *capture) {
  if (!capture->invalidated) return CUDA_SUCCESS;
  return fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "An earlier error invalidated the capture");
}

// Whether using `stream` would imply waiting for `other`, which is being captured.
static bool implies(const Stream *stream, const Stream *other) {
  return stream == stream->object.context->legacy_stream && other->capture &&
         !(other->flags & CU_STREAM_NON_BLOCKING);
}

static CUresult check_implicit(const Stream *stream, bool invalidate) {
  if (open_captures.count == 0) return CUDA_SUCCESS;
  const List *streams = &stream->object.context->streams;
  bool implied = false;
  for (size_t i = 0; i < streams->count; i++) {
    const Stream *other = streams->items[i];
    if (!implies(stream, other)) continue;
    implied = true;
    if (invalidate) capture_invalidate(other->capture);
  }
  if (!implied) return CUDA_SUCCESS;
  return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
              "The legacy stream would have to wait for a blocking stream that is being captured");
}

CUresult capture_check_implicit(const Stream *stream) { return check_implicit(stream, true); }

static CUresult forbidden(void) {
  return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
              "The call is not permitted while a stream is being captured");
}

CUresult capture_check_unsafe_call(void) {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
  bool conflict = false;
  for (size_t i = 0; i < open_captures.count; i++) {
    Capture *capture = open_captures.items[i];
    bool own = capture->thread == os_thread_id() && capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    bool global = capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == capture->mode;
    if (own || global) conflict = capture->invalidated = true;
  }
  return conflict ? forbidden() : CUDA_SUCCESS;
}

CUresult capture_forbid_on(const Stream *stream) {
  if (stream->capture) {
    capture_invalidate(stream->capture);
    return forbidden();
  }
  TRY(capture_check_implicit(stream));
  return capture_check_unsafe_call();
}

CUresult capture_forbid_in(const Context *context) {
  bool conflict = false;
  for (size_t i = 0; i < context->streams.count; i++) {
    const Stream *stream = context->streams.items[i];
    if (stream->capture) conflict = stream->capture->invalidated = true;
  }
  return conflict ? forbidden() : CUDA_SUCCESS;
}

CUresult capture_add(Stream *stream, Work *work) {
  TRY(capture_status(stream->capture));
  List *dependencies = &stream->capture_dependencies;
  CUgraphNode node;
  TRY(graph_add(stream->capture->graph, work, (const CUgraphNode *)dependencies->items,
                dependencies->count, &node));
  dependencies->count = 0;
  ALLOCATED(list_add(dependencies, node));
  return CUDA_SUCCESS;
}

CUresult capture_join(Stream *stream, Capture *capture, const List *nodes) {
  REQUIRE(capture_is_open(capture), "The event was last recorded in a capture that has ended");
  TRY(capture_status(capture));
  if (stream == stream->object.context->legacy_stream) {
    capture_invalidate(capture);
    return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "The legacy stream cannot join a capture");
  }
  if (stream->capture && stream->capture != capture) {
    capture_invalidate(capture);
    capture_invalidate(stream->capture);
    return fail(CUDA_ERROR_STREAM_CAPTURE_MERGE, "The wait would merge two captures");
  }
  ALLOCATED(list_add_once(&capture->streams, stream));
  stream->capture = capture;
  ALLOCATED(list_add_all_once(&stream->capture_dependencies, nodes));
  return CUDA_SUCCESS;
}

static void leave(Stream *stream) {
  list_remove(&stream->capture->streams, stream);
  stream->capture = NULL;
  stream->capture_dependencies.count = 0;
}

// Ends the capture, and hands its graph to the caller.
static Graph *close_capture(Capture *capture) {
  Graph *graph = capture->graph;
  graph->being_captured = false;
  capture->graph = NULL;
  while (capture->streams.count > 0) leave(capture->streams.items[0]);
  list_free(&capture->streams);
  list_remove(&open_captures, capture);
  object_release(capture);
  return graph;
}

void capture_abandon(Stream *stream) {
  if (!stream->capture) return;
  if (stream->capture->origin == stream) {
    object_destroy(close_capture(stream->capture));
  } else {
    leave(stream);
  }
}

CUresult cuStreamBeginCapture_v2(CUstream hStream, CUstreamCaptureMode mode) {
  ENTER();
  FIND_STREAM(hStream);
  REQUIRE((unsigned)mode <= CU_STREAM_CAPTURE_MODE_RELAXED, "Unknown capture mode %d", mode);
  if (stream == stream->object.context->legacy_stream) {
    return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "The legacy stream cannot be captured");
  }
  if (stream->capture)
    return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is already being captured");
  OWNED(Capture, capture) = object_new(&CAPTURE, sizeof *capture, NULL);
  ALLOCATED(capture);
  capture->graph = graph_create();
  ALLOCATED(capture->graph);
  object_retain(capture);
  if (!list_add(&open_captures, capture) || !list_add(&capture->streams, stream)) {
    object_destroy(close_capture(capture));
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  capture->graph->being_captured = true;
  capture->origin = stream;
  capture->mode = mode;
  capture->thread = os_thread_id();
  stream->capture = capture;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream) {
  return cuStreamBeginCapture_v2(hStream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

// Whether the last nodes of every stream lead to the origin's.
static CUresult check_joined(const Capture *capture) {
  TRY(graph_mark_ancestors(capture->graph, &capture->origin->capture_dependencies));
  for (size_t i = 0; i < capture->streams.count; i++) {
    const List *last = &((const Stream *)capture->streams.items[i])->capture_dependencies;
    for (size_t k = 0; k < last->count; k++) {
      const Node *node = object_find(&NODE, last->items[k]);
      if (!node || node->marked) continue;
      return fail(CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
                  "A stream that joined the capture has work that the first does not wait for");
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
  ENTER();
  FIND_STREAM(hStream);
  if (phGraph) *phGraph = NULL;
  Capture *capture = stream->capture;
  if (!capture) return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is not being captured");
  if (capture->origin != stream) {
    capture_invalidate(capture);
    return fail(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "The capture began in another stream");
  }
  CUresult result = capture_status(capture);
  if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture->thread != os_thread_id()) {
    result = fail(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "The capture began on another thread");
  }
  if (result == CUDA_SUCCESS) result = check_joined(capture);
  Graph *graph = close_capture(capture);
  if (result == CUDA_SUCCESS && phGraph) {
    *phGraph = graph->object.handle;
  } else {
    object_destroy(graph);
  }
  return result;
}

CUresult cuStreamGetCaptureInfo_v3(CUstream hStream, CUstreamCaptureStatus *captureStatus_out,
                                   cuuint64_t *id_out, CUgraph *graph_out,
                                   const CUgraphNode **dependencies_out,
                                   const CUgraphEdgeData **edgeData_out,
                                   size_t *numDependencies_out) {
  static const CUgraphEdgeData PLAIN_EDGES[1024];
  ENTER();
  FIND_STREAM(hStream);
  NOT_NULL(captureStatus_out);
  TRY(check_implicit(stream, false));
  const Capture *capture = stream->capture;
  const List *dependencies = &stream->capture_dependencies;
  if (!capture || capture->invalidated) {
    *captureStatus_out =
        capture ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
  }
  if (edgeData_out && dependencies->count > sizeof PLAIN_EDGES / sizeof *PLAIN_EDGES) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator gives edge data for 1024 dependencies");
  }
  *captureStatus_out = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (id_out) *id_out = capture->object.id;
  if (graph_out) *graph_out = capture->graph->object.handle;
  if (dependencies_out) *dependencies_out = (const CUgraphNode *)dependencies->items;
  if (edgeData_out) *edgeData_out = PLAIN_EDGES;
  if (numDependencies_out) *numDependencies_out = dependencies->count;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream hStream, CUstreamCaptureStatus *captureStatus_out,
                                   cuuint64_t *id_out, CUgraph *graph_out,
                                   const CUgraphNode **dependencies_out,
                                   size_t *numDependencies_out) {
  return cuStreamGetCaptureInfo_v3(hStream, captureStatus_out, id_out, graph_out, dependencies_out,
                                   NULL, numDependencies_out);
}

CUresult cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus *captureStatus_out,
                                cuuint64_t *id_out) {
  return cuStreamGetCaptureInfo_v3(hStream, captureStatus_out, id_out, NULL, NULL, NULL, NULL);
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
  return cuStreamGetCaptureInfo(hStream, captureStatus, NULL);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream hStream, CUgraphNode *dependencies,
                                              const CUgraphEdgeData *dependencyData,
                                              size_t numDependencies, unsigned flags) {
  ENTER();
  FIND_STREAM(hStream);
  REQUIRE(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES, "Invalid flags 0x%x", flags);
  if (!stream->capture) return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is not being captured");
  TRY(capture_status(stream->capture));
  TRY(graph_check_nodes(stream->capture->graph, dependencies, numDependencies));
  TRY(graph_check_edge_data(dependencyData, numDependencies));
  // The array may be the stream's own, from cuStreamGetCaptureInfo, so the new list is built apart.
  List updated = {0};
  List given = {(void **)dependencies, numDependencies, numDependencies};
  if ((flags == 0 && !list_add_all_once(&updated, &stream->capture_dependencies)) ||
      !list_add_all_once(&updated, &given)) {
    list_free(&updated);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  list_free(&stream->capture_dependencies);
  stream->capture_dependencies = updated;
  return CUDA_SUCCESS;
}

CUresult cuStreamUpdateCaptureDependencies(CUstream hStream, CUgraphNode *dependencies,
                                           size_t numDependencies, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(hStream, dependencies, NULL, numDependencies, flags);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  ENTER();
  NOT_NULL(mode);
  REQUIRE((unsigned)*mode <= CU_STREAM_CAPTURE_MODE_RELAXED, "Unknown capture mode %d", *mode);
  CUstreamCaptureMode previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}
