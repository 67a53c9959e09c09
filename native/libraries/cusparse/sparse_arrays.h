// Follows the arrays behind the generic API's descriptors. A descriptor may be made before its
// arrays are, so they are checked only when a function computes with them.
#ifndef CU4J_SPARSE_ARRAYS_H
#define CU4J_SPARSE_ARRAYS_H

#include "cusparse_library.h"
#include "data_types.h"
#include "operands.h"

// After a descriptor has been made. The call's uses are its arrays, with the values last.
void sparse_compressed(Call *call, int64_t lines, int64_t entries, cusparseIndexType_t offset,
                       cusparseIndexType_t index, cudaDataType value);
void sparse_coordinates(Call *call, int64_t entries, cusparseIndexType_t index, cudaDataType value);
void sparse_blocks(Call *call, int64_t rows, int64_t block, int64_t columns,
                   cusparseIndexType_t index, cudaDataType value);
void sparse_vector(Call *call, int64_t entries, cusparseIndexType_t index, cudaDataType value);
void sparse_dense(Call *call, int64_t rows, int64_t columns, int64_t leading, cusparseOrder_t order,
                  cudaDataType value);

// After a descriptor has been given three new arrays, or new values.
void sparse_moved(Call *call, cusparseSpMatDescr_t matrix, bool compressed);
void sparse_values_moved(Call *call);

// The bytes of a factor for a sparse vector, which is computed in 32 bits or more.
size_t sparse_vector_factor(Call *call, cusparseConstDnVecDescr_t vector, Handle record);

#endif
