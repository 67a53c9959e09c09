#include "scalars.h"

#include "device.h"

static bool is_absent(const PointerParts *pointer, unsigned access) {
  return (access & ARGUMENT_NULLABLE) && !pointer->storage && !pointer->address;
}

// NULL unless Java has read exactly that much from the array. Every platform is little-endian.
static void *passed_by_value(Operands *operands, const PointerParts *pointer, size_t bytes) {
  bool whole = bytes && bytes == (size_t)pointer->shape >> SHAPE_VALUE_BYTES_SHIFT;
  if (!whole || operands->value_count == OPERAND_VALUES) return NULL;
  uint64_t *value = &operands->values[operands->value_count++];
  *value = (uint64_t)pointer->record;
  return value;
}

// This and its like are apart, so that a scalar that came by value saves no registers.
__attribute__((noinline)) static void *read_on_host(Operands *operands, const PointerParts *pointer,
                                                    size_t bytes, unsigned access) {
  if (is_absent(pointer, access)) return NULL;
  HostMemory host = operand_host(operands->call, pointer);
  return host_native(operands->call, &host, bytes, access);
}

void *scalar_on_host(Operands *operands, const PointerParts *pointer, size_t bytes,
                     unsigned access) {
  void *passed = passed_by_value(operands, pointer, bytes);
  return passed ? passed : read_on_host(operands, pointer, bytes, access);
}

static void note_java_scalar(Operands *operands, const char *name, HostSort sort) {
  operands->computes = true;
  operands->java_scalar = name;
  operands->java_memory = sort == HOST_HEAP ? "a Java array" : "a direct buffer";
}

__attribute__((noinline)) static void *read_by_mode(Operands *operands, const PointerParts *pointer,
                                                    size_t bytes, unsigned access) {
  if (is_absent(pointer, access)) return NULL;
  // The lowest bit of the size is an element's, also for the five of a modified rotation.
  size_t element_bytes = bytes & -bytes;
  if (pointer->storage) {
    HostMemory host = operand_host(operands->call, pointer);
    note_java_scalar(operands, pointer->name, host.sort);
    void *value = host_native(operands->call, &host, bytes, access);
    operand_check_alignment(operands->call, pointer->name, (uint64_t)value, element_bytes);
    return value;
  }
  operands->native_scalars |= 1U << operands->call->use_count;
  if (operand_note(operands, pointer->name, pointer->address, pointer->record, bytes ? bytes : 1) &&
      pointer->record) {
    operand_check_alignment(operands->call, pointer->name, (uint64_t)pointer->address,
                            element_bytes);
  }
  return (void *)pointer->address;
}

void *scalar_by_mode(Operands *operands, const PointerParts *pointer, size_t bytes,
                     unsigned access) {
  void *passed = passed_by_value(operands, pointer, bytes);
  if (!passed) return read_by_mode(operands, pointer, bytes, access);
  note_java_scalar(operands, pointer->name, HOST_HEAP);
  return passed;
}

void *scalar_factor(Operands *operands, const PointerParts *pointer, size_t bytes,
                    unsigned access) {
  uint8_t *value = scalar_by_mode(operands, pointer, bytes, access);
  operands->factor = value && pointer->storage ? FACTOR_ZERO : FACTOR_UNSEEN;
  for (size_t i = 0; i < bytes && operands->factor == FACTOR_ZERO; i++) {
    if (value[i]) operands->factor = FACTOR_NOT_ZERO;
  }
  return value;
}

int64_t *scalar_index(Operands *operands, const char *name, jlongArray array) {
  note_java_scalar(operands, name, HOST_HEAP);
  return array_argument(operands->call, name, array, ELEMENT_LONG, 1, ARGUMENT_OUT);
}

// The mode is asked for each time, since native code may have changed it.
void scalars_check_mode(const Operands *operands) {
  Call *call = operands->call;
  const PointerMode *mode = call->library->pointer_mode;
  bool on_device = false;
  if (!mode || !mode->ask(call->uses[0].address, &on_device)) return;
  if (on_device && operands->java_scalar) {
    call_throw(call, THROW_ARGUMENT,
               "%s is %s, and the handle's pointer mode is %s. Pass device memory, or call %s.",
               operands->java_scalar, operands->java_memory, mode->on_device, mode->setter);
  }
  for (uint32_t i = 0; !on_device && operands->native_scalars >> i; i++) {
    const Use *use = &call->uses[i];
    if ((operands->native_scalars >> i & 1) &&
        memory_is_only_on_device(use->address, call->handles[i])) {
      call_throw(call, THROW_ARGUMENT,
                 "%s is device memory, and the handle's pointer mode is %s. Pass host memory, or "
                 "call %s.",
                 use->name, mode->on_host, mode->setter);
    }
  }
}
