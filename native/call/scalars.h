// Scalars behind a pointer, which a handle's pointer mode puts on the host or on the device.
#ifndef CU4J_SCALARS_H
#define CU4J_SCALARS_H

#include "operands.h"

// Each gives native memory: the pointer's own, or a copy of the Java array's part.
void *scalar_by_mode(Operands *operands, const PointerParts *pointer, size_t bytes,
                     unsigned access);
// At zero, it leaves the input after it unread.
void *scalar_factor(Operands *operands, const PointerParts *pointer, size_t bytes, unsigned access);
void *scalar_on_host(Operands *operands, const PointerParts *pointer, size_t bytes,
                     unsigned access);
int64_t *scalar_index(Operands *operands, const char *name, jlongArray array);

// Once the handle is guarded: throws for a scalar that is on the other side.
void scalars_check_mode(const Operands *operands);

#endif
