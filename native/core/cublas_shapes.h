// The sizes of cuBLAS's operands. A count of elements is 0 where a dimension is not positive, and
// stops at UINT64_MAX.
#ifndef CU4J_CUBLAS_SHAPES_H
#define CU4J_CUBLAS_SHAPES_H

#include "call.h"

// From the first element to the last, of `count` runs of `length` that start `step` apart.
uint64_t blas_span(int64_t length, int64_t count, int64_t step);
uint64_t blas_vector(int64_t n, int64_t increment);
uint64_t blas_packed(int64_t n);
uint64_t blas_entries(int64_t each, int64_t batch);
uint64_t blas_strided(uint64_t elements, int64_t stride, int64_t batch);

static inline int64_t blas_side(cublasSideMode_t side, int64_t m, int64_t n) {
  return side == CUBLAS_SIDE_LEFT ? m : n;
}

// In bytes; 0 for a type that no routine takes.
size_t blas_type_size(cudaDataType type);
// A rotation's cosine is real, even where its sine is complex.
size_t blas_cosine_size(cudaDataType type);
// Of alpha and beta in the GemmEx family.
size_t blas_factor_size(cublasComputeType_t compute, cudaDataType result);

#endif
