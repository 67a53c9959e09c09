// Checks ranges of device memory. The driver takes an address that it does not know for pageable
// host memory, and reads or writes it.
#ifndef CU4J_RANGES_H
#define CU4J_RANGES_H

#include "call.h"

// Nothing is mapped below this, so such an address is an offset from a null pointer.
enum { RANGE_FIRST_PAGE = 4096 };

// Refuses the call unless the use's bytes lie in an allocation. A foreign address passes.
void range_check(Call *call, const Use *use, Handle handle);
// For the CUdeviceptr in a struct's field.
void range_check_field(Call *call, jobject object, const char *field, uint64_t address,
                       uint64_t bytes);
void range_check_list(Call *call, const char *name, jobjectArray pointers,
                      const CUdeviceptr *addresses, const size_t *sizes, size_t count);
void range_read_operand(Call *call, void *native, jobject object);
void range_read_fill(Call *call, void *native, jobject object);

// From the start of the first row to the end of the last.
static inline uint64_t range_of_rows(uint64_t pitch, uint64_t width, uint64_t height) {
  return width && height ? call_sum(call_product(pitch, height - 1), width) : 0;
}

#endif
