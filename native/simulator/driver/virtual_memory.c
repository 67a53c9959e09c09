// Reserved addresses, and the blocks of device memory that are mapped into them. A reservation owns
// the host's pages, so a block's bytes move in when it is mapped and out again when it is unmapped.
#include "memory.h"

enum { GRANULARITY = 2 << 20, PAGE_BYTES = 4096 };
#define MAX_RESERVED_BYTES (UINT64_C(1) << 46)

typedef struct {
  Object object;
  CUmemAllocationProp properties;
  uint64_t size;
  uint64_t retains;
  void *resting;  // the bytes, while it is not mapped
  bool mapped;
} Block;

static List reservations;

static void dispose_reservation(void *object) {
  Reservation *reservation = object;
  if (reservation->pages) os_pages_free(reservation->pages, reservation->page_bytes);
}

static void close_block(void *object) {
  Block *block = object;
  devices[block->properties.location.id].used_bytes -= block->size;
  os_pages_free(block->resting, block->size);
}

static const Class RESERVATION = {.name = "reservation", .dispose = dispose_reservation};
static const Class BLOCK = {"allocation handle", CUDA_ERROR_INVALID_VALUE, close_block, NULL};

// The target is all zeros, and the source is left so. Untouched pages stay untouched.
static void move_pages(uint8_t *target, uint8_t *source, uint64_t size) {
  static const uint8_t ZEROS[PAGE_BYTES];
  for (uint64_t offset = 0; offset < size; offset += PAGE_BYTES) {
    if (memcmp(source + offset, ZEROS, PAGE_BYTES) == 0) continue;
    memcpy(target + offset, source + offset, PAGE_BYTES);
    memset(source + offset, 0, PAGE_BYTES);
  }
}

static CUresult check_size(uint64_t size) {
  REQUIRE(size > 0 && size % GRANULARITY == 0,
          "The size %" PRIu64 " is not a positive multiple of the granularity, %d", size,
          GRANULARITY);
  return CUDA_SUCCESS;
}

static CUresult check_properties(const CUmemAllocationProp *prop) {
  NOT_NULL(prop);
  REQUIRE(prop->type == CU_MEM_ALLOCATION_TYPE_PINNED, "Invalid allocation type %d", prop->type);
  if (prop->location.type > CU_MEM_LOCATION_TYPE_DEVICE || prop->requestedHandleTypes) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator maps no host or shareable memory");
  }
  REQUIRE(prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE, "The location is not a device");
  return device_check(prop->location.id);
}

static Reservation *reservation_of(uint64_t start, uint64_t size) {
  for (size_t i = 0; i < reservations.count; i++) {
    Reservation *found = reservations.items[i];
    uint64_t offset = start - found->start;
    if (offset < found->size && size <= found->size - offset) return found;
  }
  return NULL;
}

static Allocation *mapping_at(uint64_t address) {
  Allocation *found = memory_at(address);
  return found && found->kind == MEMORY_MAPPED ? found : NULL;
}

static CUresult check_whole_mappings(uint64_t start, uint64_t size, bool gaps_allowed) {
  TRY(check_size(size));
  REQUIRE(start % GRANULARITY == 0 && reservation_of(start, 1) && size <= MAX_RESERVED_BYTES,
          "The range does not start in a reservation, at a multiple of the granularity");
  for (uint64_t done = 0; done < size;) {
    const Allocation *mapping = mapping_at(start + done);
    REQUIRE(mapping ? mapping->start == start + done && mapping->size <= size - done : gaps_allowed,
            "The range is not made of whole mappings, at offset %" PRIu64, done);
    done += mapping ? mapping->size : GRANULARITY;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                       CUmemAllocationGranularity_flags option) {
  ENTER();
  NOT_NULL(granularity);
  REQUIRE((unsigned)option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, "Unknown option %d", option);
  TRY(check_properties(prop));
  *granularity = GRANULARITY;
  return CUDA_SUCCESS;
}

// `addr` is only a hint.
CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
  ENTER();
  NOT_NULL(ptr);
  TRY(check_size(size));
  REQUIRE(flags == 0 && addr % PAGE_BYTES == 0 && (alignment & (alignment - 1)) == 0,
          "flags must be 0, addr a page's start, and alignment a power of 2");
  if (alignment < GRANULARITY) alignment = GRANULARITY;
  ALLOCATED(size <= MAX_RESERVED_BYTES && alignment <= MAX_RESERVED_BYTES);
  OWNED(Reservation, made) = object_new(&RESERVATION, sizeof *made, NULL);
  ALLOCATED(made);
  made->page_bytes = size + alignment;
  made->pages = os_pages_allocate(made->page_bytes);
  if (!made->pages) {
    return fail(CUDA_ERROR_OUT_OF_MEMORY, "The host cannot promise the simulator %zu bytes", size);
  }
  made->start = ((uintptr_t)made->pages + alignment - 1) / alignment * alignment;
  made->size = size;
  ALLOCATED(list_add(&reservations, made));
  object_retain(made);
  *ptr = made->start;
  return CUDA_SUCCESS;
}

bool memory_is_reserved(uint64_t address) { return reservation_of(address, 1) != NULL; }

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  ENTER();
  Reservation *reservation = reservation_of(ptr, size);
  REQUIRE(reservation && reservation->size == size, "The range is not one whole reservation");
  REQUIRE(!memory_overlaps(ptr, size), "Part of the range is still mapped");
  list_remove(&reservations, reservation);
  object_release(reservation);
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags) {
  ENTER();
  NOT_NULL(handle);
  REQUIRE(flags == 0, "flags must be 0");
  TRY(check_size(size));
  TRY(check_properties(prop));
  Device *device = &devices[prop->location.id];
  void *pages = size <= DEVICE_MEMORY_BYTES - device->used_bytes ? os_pages_allocate(size) : NULL;
  if (!pages) return fail(CUDA_ERROR_OUT_OF_MEMORY, "The simulator cannot get %zu bytes", size);
  Block *block = object_publish(&BLOCK, sizeof *block, NULL);
  if (!block) os_pages_free(pages, size);
  ALLOCATED(block);
  *block = (Block){block->object, *prop, size, 1, pages, false};
  device->used_bytes += size;
  *handle = (uintptr_t)block->object.handle;
  return CUDA_SUCCESS;
}

#define FIND_BLOCK(handle)                         \
  FIND(Block, block, BLOCK, host_pointer(handle)); \
  REQUIRE(block->retains > 0, "The allocation handle has been released")

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  ENTER();
  FIND_BLOCK(handle);
  if (--block->retains == 0 && !block->mapped) object_destroy(block);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *prop,
                                                CUmemGenericAllocationHandle handle) {
  ENTER();
  NOT_NULL(prop);
  FIND_BLOCK(handle);
  *prop = block->properties;
  return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *addr) {
  ENTER();
  NOT_NULL(handle);
  const Allocation *mapping = mapping_at((uintptr_t)addr);
  REQUIRE(mapping, "Nothing is mapped at %p", addr);
  Block *block = mapping->block;
  block->retains++;
  *handle = (uintptr_t)block->object.handle;
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  ENTER();
  FIND_BLOCK(handle);
  TRY(check_size(size));
  REQUIRE(flags == 0, "flags must be 0");
  Reservation *reservation = reservation_of(ptr, size);
  REQUIRE(reservation && ptr % GRANULARITY == 0,
          "The range is not in one reservation, at a multiple of the granularity");
  if (offset != 0 || size != block->size) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "An allocation handle can only be mapped whole");
  }
  REQUIRE(!memory_overlaps(ptr, size), "Part of the range is mapped already");
  if (block->mapped) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator maps memory at one address at a time");
  }
  Allocation *mapping = NULL;
  TRY(memory_adopt(MEMORY_MAPPED, NULL, block->properties.location.id, ptr, size, &mapping));
  mapping->reservation = object_retain(reservation);
  mapping->block = block;
  block->mapped = true;
  move_pages(host_pointer(ptr), block->resting, size);
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
  ENTER();
  TRY(check_whole_mappings(ptr, size, true));
  for (uint64_t address = ptr; address - ptr < size; address += GRANULARITY) {
    Allocation *mapping = mapping_at(address);
    if (!mapping) continue;
    Block *block = mapping->block;
    move_pages(block->resting, host_pointer(address), block->size);
    memory_free(mapping);
    block->mapped = false;
    if (block->retains == 0) object_destroy(block);
  }
  return CUDA_SUCCESS;
}

static CUresult check_device(const CUmemLocation *location) {
  NOT_NULL(location);
  REQUIRE(location->type == CU_MEM_LOCATION_TYPE_DEVICE, "The location is not a device");
  return device_check(location->id);
}

static void grant(Allocation *mapping, const CUmemAccessDesc *access) {
  mapping->access[access->location.id] = (uint8_t)access->flags;
  mapping->read_only = !memchr(mapping->access, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, MAX_DEVICES);
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count) {
  ENTER();
  REQUIRE(desc && count > 0, "desc must have at least one element");
  for (size_t i = 0; i < count; i++) {
    TRY(check_device(&desc[i].location));
    REQUIRE((unsigned)desc[i].flags <= CU_MEM_ACCESS_FLAGS_PROT_READ ||
                desc[i].flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            "Invalid access flags 0x%x", desc[i].flags);
  }
  TRY(check_whole_mappings(ptr, size, false));
  for (uint64_t address = ptr; address - ptr < size; address += mapping_at(address)->size) {
    for (size_t i = 0; i < count; i++) grant(mapping_at(address), &desc[i]);
  }
  return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr ptr) {
  ENTER();
  NOT_NULL(flags);
  TRY(check_device(location));
  const Allocation *mapping = mapping_at(ptr);
  REQUIRE(mapping, "Nothing is mapped at 0x%" PRIx64, (uint64_t)ptr);
  *flags = mapping->access[location->id];
  return CUDA_SUCCESS;
}
