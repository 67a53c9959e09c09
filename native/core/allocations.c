#include "allocations.h"

#include <string.h>

#include "context.h"
#include "handle_objects.h"
#include "host.h"
#include "java.h"
#include "keep.h"

typedef struct {
  unsigned type;
  CUdeviceptr start;
} Allocation;

// This query succeeds, with zeros, for memory that the driver does not know, and so logs nothing.
static Allocation allocation_at(uint64_t address) {
  Allocation found = {0};
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR};
  void *targets[] = {&found.type, &found.start};
  if (DRIVER(cuPointerGetAttributes)(2, attributes, targets, address) != CUDA_SUCCESS)
    found.type = 0;
  return found;
}

bool memory_is_known(uint64_t address) { return allocation_at(address).type != 0; }

bool memory_is_on_host(uint64_t address) {
  return allocation_at(address).type == CU_MEMORYTYPE_HOST;
}

Handle memory_record_at(uint64_t address) {
  Handle record = handle_find(KIND_CUdeviceptr, allocation_at(address).start, NO_HANDLE);
  HandleExtent extent;
  bool ordinary =
      handle_extent(record, &extent) && !(extent.flags & (HANDLE_POOLED | HANDLE_VIRTUAL));
  return ordinary ? record : NO_HANDLE;
}

static bool is_in_pool(uint64_t address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
  CUmemoryPool pool = NULL;
  void *target = (void *)&pool;
  return DRIVER(cuPointerGetAttributes)(1, &attribute, &target, address) == CUDA_SUCCESS && pool;
}

bool memory_is_foreign(uint64_t start, uint64_t address) {
  Allocation found = allocation_at(address);
  return found.type != 0 && found.start == start &&
         !handle_find(KIND_CUdeviceptr, found.start, NO_HANDLE) && !is_in_pool(address);
}

static atomic_bool has_captured;

void memory_expect_captures(void) {
  if (!atomic_load(&has_captured)) atomic_store(&has_captured, true);
}

// A graph's allocation comes and goes with each launch, which we do not see.
uint16_t memory_pool_flags(CUstream stream, Handle record) {
  bool may_be_capturing = !record || atomic_load(&has_captured);
  return may_be_capturing && keep_is_capturing(stream) ? HANDLE_UNTRACKED : HANDLE_POOLED;
}

void memory_registered(Call *call, void *address, size_t bytes) {
  HandleInfo info = {.kind = KIND_CUdeviceptr,
                     .address = (uint64_t)address,
                     .size = bytes,
                     .context = context_owner(call),
                     .flags = HANDLE_HOST_MEMORY};
  handle_give(call, NULL, CALL_CREATES, info);
  keep_with_handle(call, call->given);
}

CUresult memory_unregister(Call *call, void *address) {
  Handle registration = handle_find(KIND_CUdeviceptr, (uint64_t)address, NO_HANDLE);
  CUresult result = DRIVER(cuMemHostUnregister)(address);
  if (result == CUDA_SUCCESS) {
    handle_kill(registration, call->name);
    call_extras(call);  // Sends the call the long way out, which lets go of the buffer.
  }
  return result;
}

int64_t memory_attribute_size(CUpointer_attribute attribute) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
      return sizeof(CUDA_POINTER_ATTRIBUTE_P2P_TOKENS);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_MAPPED:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
      return sizeof(int32_t);
    default:
      return sizeof(uint64_t);
  }
}

int64_t memory_pool_attribute_size(CUmemPool_attribute attribute) {
  return attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES ? sizeof(int32_t)
                                                                        : sizeof(uint64_t);
}

int64_t memory_shareable_size(CUmemAllocationHandleType type) {
  if (type == CU_MEM_HANDLE_TYPE_FABRIC) return sizeof(CUmemFabricHandle);
  return type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR ? sizeof(int32_t) : sizeof(uint64_t);
}

void *memory_shareable(Call *call, const char *name, jobject pointer,
                       CUmemAllocationHandleType type) {
  HostMemory host = host_of_pointer(call, name, pointer);
  bool by_value = type != CU_MEM_HANDLE_TYPE_FABRIC;
  if (by_value && host.sort == HOST_NATIVE) return host.address;
  size_t size = (size_t)memory_shareable_size(type);
  void *stored = host_native(call, &host, size, ARGUMENT_IN);
  if (!stored || !by_value) return stored;
  void *value = NULL;
  memcpy((void *)&value, stored, size);
  return value;
}

static void *target(Call *call, jobjectArray pointers, size_t index, int64_t bytes) {
  JNIEnv *env = call->env;
  jobject pointer = (*env)->GetObjectArrayElement(env, pointers, (jsize)index);
  void *native = NULL;
  if (pointer && !(*env)->IsInstanceOf(env, pointer, java.pointer)) {
    call_throw(call, THROW_ARGUMENT, "data[%d] is a handle; pass Pointer.to(handle)", (int)index);
  } else {
    native = host_argument(call, "data", pointer, bytes, ARGUMENT_IN | ARGUMENT_OUT);
  }
  (*env)->DeleteLocalRef(env, pointer);
  return native;
}

void **memory_range_targets(Call *call, jobjectArray pointers, const size_t *sizes, size_t count) {
  if (!argument_holds(call, "data", pointers, (int64_t)count, ARGUMENT_IN)) return NULL;
  void **targets = (void **)call_allocate(call, count * sizeof(void *), sizeof(void *));
  for (size_t i = 0; i < count && call_open(call); i++)
    targets[i] = target(call, pointers, i, (int64_t)sizes[i]);
  return targets;
}

void **memory_attribute_targets(Call *call, jobject table, const CUpointer_attribute *attributes,
                                size_t count) {
  if (!call_require(call, "data", table)) return NULL;
  jobjectArray pointers = (*call->env)->GetObjectField(call->env, table, java.pointers);
  if (!pointers) {
    call_throw(call, THROW_ARGUMENT,
               "data must be Pointer.to(...) of one Pointer for each attribute");
    return NULL;
  }
  size_t *sizes = call_allocate(call, count * sizeof *sizes, sizeof *sizes);
  if (!sizes) return NULL;
  for (size_t i = 0; i < count; i++) sizes[i] = (size_t)memory_attribute_size(attributes[i]);
  return memory_range_targets(call, pointers, sizes, count);
}
