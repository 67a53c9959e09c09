// Users' functions, run in a stream's order on its worker.
#include "capture.h"
#include "stream.h"

typedef struct {
  Work work;
  CUDA_HOST_NODE_PARAMS call;
  CUstreamCallback callback;  // in place of call.fn
  CUstream stream;
} HostWork;

static void run_host_function(Work *work, Context *context) {
  const HostWork *host = (const HostWork *)work;
  CUresult status = context ? context->fault : CUDA_SUCCESS;
  os_mutex_unlock(&driver_lock);
  in_host_function = true;
  if (host->callback) {
    host->callback(host->stream, status, host->call.userData);
  } else {
    host->call.fn(host->call.userData);
  }
  in_host_function = false;
  os_mutex_lock(&driver_lock);
}

static const WorkClass HOST_FUNCTION = {
    {.name = "host function"}, CU_GRAPH_NODE_TYPE_HOST, run_host_function, false};
static const WorkClass STREAM_CALLBACK = {
    {.name = "stream callback"}, CU_GRAPH_NODE_TYPE_HOST, run_host_function, true};

CUresult host_work(const CUDA_HOST_NODE_PARAMS *call, Work **work) {
  NOT_NULL(call);
  NOT_NULL(call->fn);
  HostWork *host = object_new(&HOST_FUNCTION.class, sizeof *host, NULL);
  ALLOCATED(host);
  host->call = *call;
  *work = &host->work;
  return CUDA_SUCCESS;
}

const CUDA_HOST_NODE_PARAMS *host_work_parameters(const Work *work) {
  return &((const HostWork *)work)->call;
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData) {
  ENTER();
  FIND_STREAM(hStream);
  OWNED(Work, work) = NULL;
  TRY(host_work(&(CUDA_HOST_NODE_PARAMS){fn, userData}, &work));
  return stream_submit(stream, work);
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData,
                             unsigned flags) {
  ENTER();
  FIND_STREAM(hStream);
  NOT_NULL(callback);
  REQUIRE(flags == 0, "flags must be 0");
  if (stream->capture) return capture_forbid_on(stream);
  OWNED(HostWork, host) = object_new(&STREAM_CALLBACK.class, sizeof *host, NULL);
  ALLOCATED(host);
  host->callback = callback;
  host->call.userData = userData;
  host->stream = hStream;
  return stream_submit(stream, &host->work);
}
