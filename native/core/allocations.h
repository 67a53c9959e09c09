// What the driver knows about an address, and what the memory functions need beyond their rules.
#ifndef CU4J_ALLOCATIONS_H
#define CU4J_ALLOCATIONS_H

#include "call.h"

// Whether the address is in memory that the driver allocated or registered.
bool memory_is_known(uint64_t address);
bool memory_is_on_host(uint64_t address);
// Whether it is in an allocation that another library made at `start`, and not from a pool.
bool memory_is_foreign(uint64_t start, uint64_t address);

// The HandleInfo flags of a stream-ordered allocation.
uint16_t memory_pool_flags(CUstream stream, Handle record);
// Until this is called, that takes our own streams not to be capturing, which saves a driver call.
void memory_expect_captures(void);
void memory_registered(Call *call, void *address, size_t bytes);
CUresult memory_unregister(Call *call, void *address);

// The bytes behind the untyped pointer that goes with each value.
int64_t memory_attribute_size(CUpointer_attribute attribute);
int64_t memory_pool_attribute_size(CUmemPool_attribute attribute);
int64_t memory_shareable_size(CUmemAllocationHandleType type);

// A shareable handle, from where the export put it or as the Pointer's own address.
void *memory_shareable(Call *call, const char *name, jobject pointer,
                       CUmemAllocationHandleType type);
void **memory_attribute_targets(Call *call, jobject table, const CUpointer_attribute *attributes,
                                size_t count);
void **memory_range_targets(Call *call, jobjectArray pointers, const size_t *sizes, size_t count);

// The record of the allocation that holds the address, unless it is a pool's or a mapping.
Handle memory_record_at(uint64_t address);

#endif
