// A context's limits, preferences and peers.
#include "context.h"

CUresult cuCtxGetFlags(unsigned *flags) {
  ENTER();
  Context *context = NULL;
  TRY(context_current(&context));
  NOT_NULL(flags);
  *flags = context->flags;
  return CUDA_SUCCESS;
}

static CUresult check_limit(CUlimit limit) {
  REQUIRE((unsigned)limit < CU_LIMIT_MAX, "Unknown limit %d", limit);
  if (limit > CU_LIMIT_PERSISTING_L2_CACHE_SIZE || limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH) {
    return fail(CUDA_ERROR_UNSUPPORTED_LIMIT, "The simulator has no limit %d", limit);
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit) {
  ENTER_CONTEXT();
  NOT_NULL(pvalue);
  TRY(check_limit(limit));
  *pvalue = context->limits[limit];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  ENTER_CONTEXT();
  TRY(check_limit(limit));
  if (value > DEVICE_MEMORY_BYTES) {
    return fail(CUDA_ERROR_OUT_OF_MEMORY, "%zu is more than the device's memory", value);
  }
  if (limit == CU_LIMIT_MALLOC_HEAP_SIZE && context->heap) {
    // A kernel's malloc may have handed out parts of the old heap, which therefore stays.
    PtxHeap *heap = ptx_heap_create(value);
    ALLOCATED(heap);
    if (!list_add(&context->retired_heaps, context->heap)) {
      ptx_heap_free(heap);
      return CUDA_ERROR_OUT_OF_MEMORY;
    }
    context->heap = heap;
  }
  context->limits[limit] = value;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *pconfig) {
  ENTER_CONTEXT();
  NOT_NULL(pconfig);
  *pconfig = context->cache_config;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
  ENTER_CONTEXT();
  REQUIRE((unsigned)config <= CU_FUNC_CACHE_PREFER_EQUAL, "Unknown cache preference %d", config);
  context->cache_config = config;
  return CUDA_SUCCESS;
}

// As on every current GPU, banks are four bytes wide whatever is asked for.
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *pConfig) {
  ENTER_CONTEXT();
  NOT_NULL(pConfig);
  *pConfig = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) {
  ENTER_CONTEXT();
  REQUIRE((unsigned)config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE, "Unknown bank size %d",
          config);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
  ENTER_CONTEXT();
  if (leastPriority) *leastPriority = 0;
  if (greatestPriority) *greatestPriority = GREATEST_PRIORITY;
  return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags) {
  ENTER_CONTEXT();
  REQUIRE(Flags == 0, "Flags must be 0");
  if (!peerContext) return fail(CUDA_ERROR_INVALID_CONTEXT, "peerContext must not be NULL");
  Context *peer = NULL;
  TRY(context_find(peerContext, &peer));
  if (peer->device == context->device) {
    return fail(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "Both contexts are on device %d", peer->device);
  }
  if (list_contains(&context->peers, peer->object.handle)) {
    return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  }
  ALLOCATED(list_add(&context->peers, peer->object.handle));
  return CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peerContext) {
  ENTER_CONTEXT();
  if (!peerContext) return fail(CUDA_ERROR_INVALID_CONTEXT, "peerContext must not be NULL");
  Context *peer = NULL;
  TRY(context_find(peerContext, &peer));
  if (!list_remove(&context->peers, peer->object.handle)) return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
  return CUDA_SUCCESS;
}

// With no cache and no profiler, these three have nothing to do.
CUresult cuCtxResetPersistingL2Cache(void) {
  ENTER_CONTEXT();
  return CUDA_SUCCESS;
}

CUresult cuProfilerStart(void) { return cuCtxResetPersistingL2Cache(); }

CUresult cuProfilerStop(void) { return cuCtxResetPersistingL2Cache(); }
