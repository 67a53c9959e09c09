#include "sparse_arrays.h"

#include "compute.h"

// The first and the last are the bytes of those arrays.
enum { NOTE_FIRST, NOTE_INDEX_SIZE, NOTE_VALUE_TYPE, NOTE_VALUES };
enum { VALUES = ATTACHED_COUNT - 1 };

static uint64_t index_size(cusparseIndexType_t type) {
  if (type == CUSPARSE_INDEX_64I) return sizeof(int64_t);
  return type == CUSPARSE_INDEX_32I ? sizeof(int32_t) : sizeof(int16_t);
}

static void keep(Call *call, Handle descriptor, int which, uint64_t bytes) {
  uint32_t use = call->use_count - (uint32_t)(ATTACHED_COUNT - which);
  attached_keep(call, descriptor, which, call->uses[use].name, bytes);
}

static void keep_values(Call *call, Handle descriptor, uint64_t count, cudaDataType type) {
  uint64_t bytes = call_product(count, data_type_size(type));
  attached_set_note(descriptor, NOTE_VALUE_TYPE, (uint64_t)type);
  attached_set_note(descriptor, NOTE_VALUES, bytes);
  keep(call, descriptor, VALUES, bytes);
}

static void keep_entries(Call *call, Handle descriptor, int64_t entries, uint64_t index_bytes,
                         cudaDataType value) {
  attached_set_note(descriptor, NOTE_INDEX_SIZE, index_bytes);
  keep(call, descriptor, 1, call_product(shape_array(entries), index_bytes));
  keep_values(call, descriptor, shape_array(entries), value);
}

void sparse_compressed(Call *call, int64_t lines, int64_t entries, cusparseIndexType_t offset,
                       cusparseIndexType_t index, cudaDataType value) {
  uint64_t bytes = call_product(shape_offsets(lines), index_size(offset));
  attached_set_note(call->given, NOTE_FIRST, bytes);
  keep(call, call->given, 0, bytes);
  keep_entries(call, call->given, entries, index_size(index), value);
}

void sparse_coordinates(Call *call, int64_t entries, cusparseIndexType_t index,
                        cudaDataType value) {
  keep(call, call->given, 0, call_product(shape_array(entries), index_size(index)));
  keep_entries(call, call->given, entries, index_size(index), value);
}

void sparse_vector(Call *call, int64_t entries, cusparseIndexType_t index, cudaDataType value) {
  keep_entries(call, call->given, entries, index_size(index), value);
}

void sparse_blocks(Call *call, int64_t rows, int64_t block, int64_t columns,
                   cusparseIndexType_t index, cudaDataType value) {
  uint64_t blocks = block > 0 ? shape_entries(rows / block, columns / block) : 0;
  keep(call, call->given, 1, call_product(blocks, index_size(index)));
  keep_values(call, call->given, shape_entries(rows, columns), value);
}

void sparse_dense(Call *call, int64_t rows, int64_t columns, int64_t leading, cusparseOrder_t order,
                  cudaDataType value) {
  int64_t length = order == CUSPARSE_ORDER_ROW ? columns : rows;
  int64_t lines = order == CUSPARSE_ORDER_ROW ? rows : columns;
  keep_values(call, call->given, shape_span(length, lines, leading), value);
}

// A product or a conversion has changed the number of entries since the descriptor was made.
void sparse_moved(Call *call, cusparseSpMatDescr_t matrix, bool compressed) {
  Handle descriptor = call->handles[0];
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t entries = 0;
  (void)SYMBOL(cusparseSpMatGetSize)(matrix, &rows, &columns, &entries);
  uint64_t index_bytes = attached_note(descriptor, NOTE_INDEX_SIZE);
  keep(call, descriptor, 0,
       compressed ? attached_note(descriptor, NOTE_FIRST)
                  : call_product(shape_array(entries), index_bytes));
  // Without a size of indices, it is foreign or in another format.
  keep_entries(call, descriptor, index_bytes ? entries : 0, index_bytes,
               (cudaDataType)attached_note(descriptor, NOTE_VALUE_TYPE));
}

void sparse_values_moved(Call *call) {
  keep(call, call->handles[0], VALUES, attached_note(call->handles[0], NOTE_VALUES));
}

size_t sparse_vector_factor(Call *call, cusparseConstDnVecDescr_t vector, Handle record) {
  int64_t size = 0;
  const void *values = NULL;
  cudaDataType type = CUDA_R_32F;
  // The call does not guard the vector yet, and will refuse a dead one.
  if (!call_open(call) || call->thread->callback_depth > 0) return sizeof(float);
  if (!guard_enter(call->thread, call->name, &record, 1, NO_HANDLE)) {
    (void)SYMBOL(cusparseConstDnVecGet)(vector, &size, &values, &type);
  }
  guard_leave(call->thread, call->outer_depth);
  size_t real = data_type_real_size(type);
  return data_type_parts(type) * (real < sizeof(float) ? sizeof(float) : real);
}
