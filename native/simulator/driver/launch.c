// The launch calls, current and legacy.
#include "capture.h"
#include "module.h"
#include "stream.h"

static CUresult submit(CUDA_KERNEL_NODE_PARAMS_v1 *launch, CUstream handle, bool cooperative) {
  FIND_STREAM(handle);
  TRY(library_resolve(&launch->func, stream->object.context));
  FIND_FUNCTION(launch->func);
  if (function->object.context != stream->object.context) {
    return fail(CUDA_ERROR_INVALID_HANDLE, "The kernel and the stream are of different contexts");
  }
  OWNED(Work, work) = NULL;
  CUresult result = kernel_work(launch, NULL, cooperative, &work);
  if (result == CUDA_SUCCESS) return stream_submit(stream, work);
  if (stream->capture) capture_invalidate(stream->capture);
  return result;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  ENTER();
  CUDA_KERNEL_NODE_PARAMS_v1 launch = {
      f,         gridDimX,  gridDimY,       gridDimZ,     blockDimX,
      blockDimY, blockDimZ, sharedMemBytes, kernelParams, extra};
  return submit(&launch, hStream, false);
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                   unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                   unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                   void **kernelParams) {
  ENTER();
  CUDA_KERNEL_NODE_PARAMS_v1 launch = {
      f,         gridDimX,  gridDimY,       gridDimZ,     blockDimX,
      blockDimY, blockDimZ, sharedMemBytes, kernelParams, NULL};
  return submit(&launch, hStream, true);
}

static CUresult read_attribute(const CUlaunchAttribute *attribute, bool *cooperative) {
  switch (attribute->id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
      *cooperative = attribute->value.cooperative != 0;
      return CUDA_SUCCESS;
    // Hints, which change no result.
    case CU_LAUNCH_ATTRIBUTE_IGNORE:
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return CUDA_SUCCESS;
    default:
      return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator lacks launch attribute %d",
                  attribute->id);
  }
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra) {
  ENTER();
  NOT_NULL(config);
  REQUIRE(config->numAttrs == 0 || config->attrs, "attrs must not be NULL");
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; i++)
    TRY(read_attribute(&config->attrs[i], &cooperative));
  CUDA_KERNEL_NODE_PARAMS_v1 launch = {f,
                                       config->gridDimX,
                                       config->gridDimY,
                                       config->gridDimZ,
                                       config->blockDimX,
                                       config->blockDimY,
                                       config->blockDimZ,
                                       config->sharedMemBytes,
                                       kernelParams,
                                       extra};
  return submit(&launch, config->hStream, cooperative);
}

CUresult cuFuncSetBlockShape(CUfunction hfunc, int x, int y, int z) {
  ENTER();
  FIND_FUNCTION(hfunc);
  REQUIRE(
      x > 0 && y > 0 && z > 0 && z <= MAX_BLOCK_Z && (int64_t)x * y <= PTX_MAX_BLOCK_THREADS / z,
      "A block cannot be (%d,%d,%d): the limit is %d threads", x, y, z, PTX_MAX_BLOCK_THREADS);
  function->block[0] = (unsigned)x;
  function->block[1] = (unsigned)y;
  function->block[2] = (unsigned)z;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedSize(CUfunction hfunc, unsigned bytes) {
  ENTER();
  FIND_FUNCTION(hfunc);
  function->shared_bytes = bytes;
  return CUDA_SUCCESS;
}

CUresult cuParamSetSize(CUfunction hfunc, unsigned numbytes) {
  ENTER();
  FIND_FUNCTION(hfunc);
  REQUIRE(numbytes <= LEGACY_PARAMETER_BYTES, "Parameters take at most %d bytes",
          LEGACY_PARAMETER_BYTES);
  function->parameter_bytes = numbytes;
  return CUDA_SUCCESS;
}

static bool have_parameters(Function *function) {
  if (!function->parameters) function->parameters = calloc(LEGACY_PARAMETER_BYTES, 1);
  return function->parameters != NULL;
}

CUresult cuParamSetv(CUfunction hfunc, int offset, void *ptr, unsigned numbytes) {
  ENTER();
  FIND_FUNCTION(hfunc);
  NOT_NULL(ptr);
  REQUIRE(offset >= 0 && (int64_t)offset + numbytes <= LEGACY_PARAMETER_BYTES,
          "Parameters take at most %d bytes", LEGACY_PARAMETER_BYTES);
  ALLOCATED(have_parameters(function));
  memcpy(function->parameters + offset, ptr, numbytes);
  return CUDA_SUCCESS;
}

CUresult cuParamSeti(CUfunction hfunc, int offset, unsigned value) {
  return cuParamSetv(hfunc, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction hfunc, int offset, float value) {
  return cuParamSetv(hfunc, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction f, int grid_width, int grid_height, CUstream hStream) {
  ENTER();
  FIND_FUNCTION(f);
  ALLOCATED(have_parameters(function));

  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, function->parameters,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &function->parameter_bytes, CU_LAUNCH_PARAM_END};
  CUDA_KERNEL_NODE_PARAMS_v1 launch = {f,
                                       (unsigned)grid_width,
                                       (unsigned)grid_height,
                                       1,
                                       function->block[0],
                                       function->block[1],
                                       function->block[2],
                                       function->shared_bytes,
                                       NULL,
                                       extra};
  return submit(&launch, hStream, false);
}

CUresult cuLaunchGrid(CUfunction f, int grid_width, int grid_height) {
  return cuLaunchGridAsync(f, grid_width, grid_height, NULL);
}

CUresult cuLaunch(CUfunction f) { return cuLaunchGrid(f, 1, 1); }
