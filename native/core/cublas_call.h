// What a cuBLAS call adds to a Call: scalars on either side, operands with a shape, and what its
// handle refers to. The handle, where there is one, is the call's first use.
#ifndef CU4J_CUBLAS_CALL_H
#define CU4J_CUBLAS_CALL_H

#include "cublas_shapes.h"
#include "host.h"

typedef enum { FACTOR_NOT_ZERO, FACTOR_ZERO, FACTOR_UNSEEN } BlasFactor;
typedef enum { BLAS_READ, BLAS_WRITTEN, BLAS_OPTIONAL } BlasAccess;

typedef struct {
  Call *call;
  bool computes;
  BlasFactor factor;  // The latest, which scales the input that follows it.
  // A scalar in Java's memory, which suits only the host pointer mode.
  const char *java_scalar;
  const char *java_memory;
  uint32_t native_scalars;  // A bit for each of the call's uses that is one.
  // A matrix whose columns overlap, to explain a failure with.
  const char *short_name;
  int64_t short_dimension;
  int64_t short_rows;
} Blas;

// A Pointer, as Java takes it apart.
typedef struct {
  const char *name;
  jobject storage;
  jint shape;
  jlong address;
  jlong record;
} BlasPointer;

// Counts of elements, like those of cublas_shapes.h. `name` is the leading dimension's.
uint64_t blas_matrix(Blas *blas, const char *name, int64_t rows, int64_t columns, int64_t leading);
uint64_t blas_operand(Blas *blas, const char *name, cublasOperation_t operation, int64_t rows,
                      int64_t columns, int64_t leading);
uint64_t blas_band(Blas *blas, const char *name, int64_t below, int64_t above, int64_t columns,
                   int64_t leading);

void *blas_device(Blas *blas, const char *name, jlong address, jlong record, uint64_t elements,
                  size_t element_bytes, BlasAccess access);
// Each gives native memory: the pointer's own, or a copy of the Java array's part.
void *blas_scalar(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access);
void *blas_factor(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access);
void *blas_status(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access);
int64_t *blas_index(Blas *blas, const char *name, jlongArray array);

// Later routines on the handle are refused once these are dead.
void blas_keep_stream(Blas *blas, jlong stream);
void blas_keep_workspace(Blas *blas, const void *address, jlong workspace);

// In place of call_ready and call_end.
bool blas_ready(Blas *blas);
jint blas_end(Blas *blas);

#endif
