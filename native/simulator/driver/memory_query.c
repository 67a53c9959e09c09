// What programs can ask about an address.
#include "memory.h"

CUresult cuMemGetInfo_v2(size_t *free, size_t *total) {
  ENTER_CONTEXT();
  if (free) *free = DEVICE_MEMORY_BYTES - devices[context->device].used_bytes;
  if (total) *total = DEVICE_MEMORY_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr) {
  ENTER_CONTEXT();
  const Allocation *allocation = memory_at(dptr);
  if (!allocation) return CUDA_ERROR_NOT_FOUND;
  if (pbase) *pbase = allocation->start;
  if (psize) *psize = allocation->size;
  return CUDA_SUCCESS;
}

static CUresult check_page_locked(const void *p) {
  const Allocation *allocation = memory_at((uintptr_t)p);
  REQUIRE(allocation && memory_is_host(allocation), "%p is not page-locked host memory", p);
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *pdptr, void *p, unsigned Flags) {
  ENTER_CONTEXT();
  NOT_NULL(pdptr);
  REQUIRE(Flags == 0, "Flags must be 0");
  TRY(check_page_locked(p));
  *pdptr = (uintptr_t)p;
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetFlags(unsigned *pFlags, void *p) {
  ENTER_CONTEXT();
  NOT_NULL(pFlags);
  TRY(check_page_locked(p));
  *pFlags = memory_at((uintptr_t)p)->host_flags;
  return CUDA_SUCCESS;
}

// An attribute's width in bytes, or 0 for one that does not exist.
static size_t attribute_size(CUpointer_attribute attribute) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_MAPPED:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
      return 4;
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
      return 0;
    default:
      return attribute > 0 && attribute <= CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID ? 8 : 0;
  }
}

static uint64_t attribute_value(CUpointer_attribute attribute, const Allocation *allocation,
                                uint64_t address) {
  const Context *context = allocation->object.context;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return context ? (uintptr_t)context_handle(context) : 0;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return memory_is_host(allocation) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return address;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return memory_is_host(allocation) || allocation->managed ? address : 0;
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return allocation->sync_memops || allocation->managed;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return allocation->object.id;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return allocation->managed;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return (uint64_t)allocation->device;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return allocation->reservation ? allocation->reservation->start : allocation->start;
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return allocation->start;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return allocation->reservation ? allocation->reservation->size : allocation->size;
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return allocation->size;
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return !allocation->unmapped;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return allocation->read_only ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                   : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return allocation->pool ? (uintptr_t)allocation->pool->object.handle : 0;
    default:
      return 0;
  }
}

static CUresult write_attribute(void *data, CUpointer_attribute attribute, uint64_t value) {
  NOT_NULL(data);
  REQUIRE(attribute_size(attribute) > 0, "The simulator has no pointer attribute %d", attribute);
  memcpy(data, &value, attribute_size(attribute));  // every target is little-endian
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  ENTER();
  const Allocation *allocation = memory_at(ptr);
  if (!allocation) return CUDA_ERROR_INVALID_VALUE;
  uint64_t value = attribute_value(attribute, allocation, ptr);
  if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !value) return CUDA_ERROR_INVALID_VALUE;
  return write_attribute(data, attribute, value);
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr) {
  ENTER();
  NOT_NULL(attributes);
  NOT_NULL(data);
  REQUIRE(numAttributes > 0, "numAttributes must not be 0");
  const Allocation *allocation = memory_at(ptr);
  for (unsigned i = 0; i < numAttributes; i++) {
    uint64_t value = 0;
    if (allocation) {
      value = attribute_value(attributes[i], allocation, ptr);
    } else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
      value = (uint32_t)CU_DEVICE_INVALID;
    } else if (attributes[i] == CU_POINTER_ATTRIBUTE_HOST_POINTER) {
      value = ptr;
    }
    TRY(write_attribute(data[i], attributes[i], value));
  }
  return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr ptr) {
  ENTER();
  NOT_NULL(value);
  Allocation *allocation = memory_at(ptr);
  REQUIRE(allocation, "The address is not in any allocation");
  REQUIRE(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, "Only SYNC_MEMOPS can be set");
  allocation->sync_memops = *(const uint8_t *)value != 0;
  return CUDA_SUCCESS;
}
