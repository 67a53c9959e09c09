#include "cublas_shapes.h"

uint64_t blas_span(int64_t length, int64_t count, int64_t step) {
  if (length <= 0 || count <= 0) return 0;
  uint64_t distance = step < 0 ? -(uint64_t)step : (uint64_t)step;
  return call_sum(call_product((uint64_t)count - 1, distance), (uint64_t)length);
}

uint64_t blas_vector(int64_t n, int64_t increment) { return blas_span(1, n, increment); }

uint64_t blas_packed(int64_t n) {
  return n <= 0 ? 0 : call_product((uint64_t)n, (uint64_t)n + 1) / 2;
}

uint64_t blas_entries(int64_t each, int64_t batch) { return blas_span(each, batch, each); }

// A negative stride leads to memory before the address, so only the first operand counts.
uint64_t blas_strided(uint64_t elements, int64_t stride, int64_t batch) {
  if (elements == 0 || batch <= 0) return 0;
  return call_sum(call_product((uint64_t)batch - 1, stride < 0 ? 0 : (uint64_t)stride), elements);
}

static const struct {
  uint8_t real_size;
  bool is_complex;
} types[] = {
    [CUDA_R_8I] = {1, false},   [CUDA_C_8I] = {1, true},   [CUDA_R_8U] = {1, false},
    [CUDA_C_8U] = {1, true},    [CUDA_R_16F] = {2, false}, [CUDA_C_16F] = {2, true},
    [CUDA_R_16BF] = {2, false}, [CUDA_C_16BF] = {2, true}, [CUDA_R_32I] = {4, false},
    [CUDA_C_32I] = {4, true},   [CUDA_R_32F] = {4, false}, [CUDA_C_32F] = {4, true},
    [CUDA_R_64F] = {8, false},  [CUDA_C_64F] = {8, true},
};

static bool is_listed(cudaDataType type) { return (size_t)type < sizeof types / sizeof *types; }

static size_t parts_of(cudaDataType type) {
  return is_listed(type) && types[type].is_complex ? 2 : 1;
}

size_t blas_cosine_size(cudaDataType type) { return is_listed(type) ? types[type].real_size : 0; }

size_t blas_type_size(cudaDataType type) { return blas_cosine_size(type) * parts_of(type); }

size_t blas_factor_size(cublasComputeType_t compute, cudaDataType result) {
  // cuBLAS still takes the data types that it took before it had compute types.
  if (is_listed((cudaDataType)compute)) {
    return blas_cosine_size((cudaDataType)compute) * parts_of(result);
  }
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return sizeof(uint16_t);
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return sizeof(double) * parts_of(result);
    default:
      return sizeof(float) * parts_of(result);
  }
}
