// What a call that computes adds to a Call: memory with a shape, and what its handle refers to. The
// handle, where there is one, is the call's first use.
#ifndef CU4J_OPERANDS_H
#define CU4J_OPERANDS_H

#include "host.h"

typedef enum { FACTOR_NOT_ZERO, FACTOR_ZERO, FACTOR_UNSEEN } Factor;
typedef enum { OPERAND_READ, OPERAND_WRITTEN, OPERAND_OPTIONAL } OperandAccess;

enum { OPERAND_VALUES = 4, SHAPE_VALUE_BYTES_SHIFT = 8 };

typedef struct {
  Call *call;
  bool computes;
  uint32_t descriptors;  // The uses after the handle whose attachments the call touches.
  Factor factor;         // The latest, which scales the input that follows it.
  // A scalar in Java's memory, which suits only the host pointer mode.
  const char *java_scalar;
  const char *java_memory;
  uint32_t native_scalars;  // A bit for each of the call's uses that is one.
  uint32_t value_count;
  uint64_t values[OPERAND_VALUES];  // The scalars that came by value.
  // A matrix whose columns overlap, to explain a failure with.
  const char *short_name;
  int64_t short_dimension;
  int64_t short_rows;
} Operands;

// Not inline, since code that is compiled for size clears a struct slowly.
void operands_begin(Operands *operands, Call *call, uint32_t descriptors);

// A Pointer, as Java takes it apart.
typedef struct {
  const char *name;
  jobject storage;
  jint shape;
  jlong address;
  jlong record;  // Or for an array, the value of as many bytes as `shape` says.
} PointerParts;

static inline HostMemory operand_host(Call *call, const PointerParts *pointer) {
  return host_of_parts(call, pointer->name, pointer->storage, pointer->shape, pointer->address,
                       pointer->record);
}

void *operand_on_device(Operands *operands, const char *name, jlong address, jlong record,
                        uint64_t elements, size_t element_bytes, OperandAccess access);
// Device memory of a size that is not known yet, or not at all. Null passes.
void *operand_unsized(Operands *operands, const char *name, jlong address, jlong record);
// The same, for a call that only stores the address.
void *operand_retained(Operands *operands, const char *name, jlong address, jlong record);
// Checks one of those two once the handles are guarded, and so can be asked for its size.
void operand_covers(Call *call, const char *name, jlong address, jlong record, uint64_t bytes);
// An output that is host memory where the call's handle has HANDLE_HOST_MEMORY, and else device
// memory.
void *operand_on_handles_side(Operands *operands, const PointerParts *pointer, uint64_t elements,
                              size_t element_bytes);

// Notes the use, and gives whether the call will touch the memory.
bool operand_note(Operands *operands, const char *name, jlong address, jlong record,
                  uint64_t bytes);
void operand_check_alignment(Call *call, const char *name, uint64_t address, size_t element_bytes);

#endif
