#include "operands.h"

#include "device.h"
#include "ranges.h"
#include "uses.h"

enum { LOWEST_ADDRESS = 0x10000 };

void operands_begin(Operands *operands, Call *call, uint32_t descriptors) {
  operands->call = call;
  operands->computes = descriptors > 0;
  operands->descriptors = descriptors;
  operands->factor = FACTOR_NOT_ZERO;
  operands->java_scalar = NULL;
  operands->native_scalars = 0;
  operands->value_count = 0;
  operands->short_name = NULL;
}

bool operand_note(Operands *operands, const char *name, jlong address, jlong record,
                  uint64_t bytes) {
  operands->computes = true;
  call_use(operands->call, name, KIND_MEMORY, address, record, true);
  call_covers(operands->call, bytes);
  if (bytes > 0 && address > 0 && address < LOWEST_ADDRESS) {
    call_refuse(operands->call, operands->call->library->refusals.value,
                "%s is %d bytes past a null pointer: no call has allocated it.", name,
                (int)address);
  }
  return bytes > 0 && call_open(operands->call);
}

// The GPU faults on a misaligned element, and so does the CPU on a cuDoubleComplex.
void operand_check_alignment(Call *call, const char *name, uint64_t address, size_t element_bytes) {
  if (element_bytes == 0 || address % element_bytes == 0) return;
  call_refuse(call, call->library->refusals.value,
              "%s is not aligned to its elements of %d bytes. withByteOffset counts bytes.", name,
              (int)element_bytes);
}

void *operand_on_device(Operands *operands, const char *name, jlong address, jlong record,
                        uint64_t elements, size_t element_bytes, OperandAccess access) {
  Factor factor = access == OPERAND_READ ? operands->factor : FACTOR_NOT_ZERO;
  bool may_be_null = access == OPERAND_OPTIONAL || factor == FACTOR_UNSEEN;
  bool unused = factor == FACTOR_ZERO || (!address && may_be_null);
  uint64_t bytes = unused ? 0 : call_product(elements, element_bytes);
  if (operand_note(operands, name, address, record, bytes) && record) {
    operand_check_alignment(operands->call, name, (uint64_t)address, element_bytes);
  }
  return (void *)address;
}

void *operand_retained(Operands *operands, const char *name, jlong address, jlong record) {
  return (void *)call_use(operands->call, name, KIND_MEMORY, address, record, true);
}

void *operand_unsized(Operands *operands, const char *name, jlong address, jlong record) {
  operands->computes = true;
  return operand_retained(operands, name, address, record);
}

void operand_covers(Call *call, const char *name, jlong address, jlong record, uint64_t bytes) {
  if (!call_open(call) || !bytes || handle_surely_holds((Handle)record, (uint64_t)address, bytes))
    return;
  range_check(call, &(Use){name, (uint64_t)address, bytes, KIND_MEMORY}, (Handle)record);
}

// A foreign handle is taken to be on the side that the program's pointer is on. So is a dead one,
// which is refused later.
static bool works_on_host(const Call *call, const PointerParts *pointer) {
  HandleExtent handle;
  if (!handle_extent(call->handles[0], &handle)) return pointer->storage != NULL;
  return handle.flags & HANDLE_HOST_MEMORY;
}

void *operand_on_handles_side(Operands *operands, const PointerParts *pointer, uint64_t elements,
                              size_t element_bytes) {
  Call *call = operands->call;
  if (!call_open(call)) return NULL;
  if (works_on_host(call, pointer)) {
    HostMemory host = operand_host(call, pointer);
    return host_native(call, &host, call_product(elements, element_bytes), ARGUMENT_OUT);
  }
  if (pointer->storage) {
    call_throw(call, THROW_ARGUMENT,
               "%s is in Java's memory, and %s writes to the device. Pass device memory.",
               pointer->name, call->uses[0].name);
  }
  return operand_on_device(operands, pointer->name, pointer->address, pointer->record, elements,
                           element_bytes, OPERAND_WRITTEN);
}
