#include "dnn_sizes.h"

#include <stdatomic.h>

#include "compute.h"

// The notes of a descriptor of sequences, and the others of a tensor's or a filter's.
enum { NOTE_BYTES, NOTE_BATCH, NOTE_ELEMENT };
enum { NOTE_TYPE = 1, NOTE_EDITION };

// The types that are vectors or parts of a byte have strides of their own kinds.
size_t dnn_type_size(cudnnDataType_t type) {
  static const uint8_t sizes[] = {
      [CUDNN_DATA_FLOAT] = 4,    [CUDNN_DATA_DOUBLE] = 8, [CUDNN_DATA_HALF] = 2,
      [CUDNN_DATA_INT8] = 1,     [CUDNN_DATA_INT32] = 4,  [CUDNN_DATA_UINT8] = 1,
      [CUDNN_DATA_BFLOAT16] = 2, [CUDNN_DATA_INT64] = 8,  [CUDNN_DATA_FP8_E4M3] = 1,
      [CUDNN_DATA_FP8_E5M2] = 1,
  };
  return (size_t)type < sizeof sizes ? sizes[type] : 0;
}

typedef struct {
  cudnnDataType_t type;
  int rank;
  int sizes[CUDNN_DIM_MAX];
  int strides[CUDNN_DIM_MAX];
} Tensor;

static Tensor tensor_of(cudnnTensorDescriptor_t descriptor) {
  Tensor tensor = {0};
  bool known = descriptor && SYMBOL(cudnnGetTensorNdDescriptor)(
                                 descriptor, CUDNN_DIM_MAX, &tensor.type, &tensor.rank,
                                 tensor.sizes, tensor.strides) == CUDNN_STATUS_SUCCESS;
  if (!known || tensor.rank > CUDNN_DIM_MAX) tensor.rank = 0;
  return tensor;
}

static Tensor filter_of(cudnnFilterDescriptor_t descriptor) {
  Tensor filter = {0};
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  bool known =
      SYMBOL(cudnnGetFilterNdDescriptor)(descriptor, CUDNN_DIM_MAX, &filter.type, &format,
                                         &filter.rank, filter.sizes) == CUDNN_STATUS_SUCCESS;
  if (!known || filter.rank > CUDNN_DIM_MAX) filter.rank = 0;
  return filter;
}

typedef struct {
  uint64_t bytes;
  cudnnDataType_t type;
} Size;

static Size ask_tensor(void *descriptor) {
  Tensor tensor = tensor_of(descriptor);
  uint64_t elements = tensor.rank > 0 ? 1 : 0;
  for (int i = 0; i < tensor.rank; i++) {
    elements = shape_strided(elements, tensor.strides[i], tensor.sizes[i]);
  }
  return (Size){call_product(elements, dnn_type_size(tensor.type)), tensor.type};
}

static Size ask_filter(void *descriptor) {
  Tensor filter = filter_of(descriptor);
  uint64_t bytes = filter.rank > 0 ? dnn_type_size(filter.type) : 0;
  for (int i = 0; i < filter.rank; i++) bytes = call_product(bytes, shape_array(filter.sizes[i]));
  return (Size){bytes, filter.type};
}

// One count for all, since a descriptor may be written through an alias that has no record.
static _Atomic uint64_t edition = 1;

void dnn_redescribed(void) { atomic_fetch_add(&edition, 1); }

__attribute__((noinline)) static Size ask_and_note(void *descriptor, Handle record,
                                                   Size (*ask)(void *)) {
  uint64_t now = edition;
  Size size = ask(descriptor);
  _Atomic uint64_t *notes = attached_notes(record);
  if (notes) {
    notes[NOTE_BYTES] = size.bytes;
    notes[NOTE_TYPE] = size.type;
    notes[NOTE_EDITION] = now;
  }
  return size;
}

// Asking costs more than all the other checks of a call, so a descriptor of ours keeps the answer.
static inline Size size_of(void *descriptor, Handle record, Size (*ask)(void *)) {
  _Atomic uint64_t *notes = attached_notes_so_far(record);
  if (!notes || notes[NOTE_EDITION] != edition) return ask_and_note(descriptor, record, ask);
  return (Size){notes[NOTE_BYTES], (cudnnDataType_t)notes[NOTE_TYPE]};
}

uint64_t dnn_tensor(cudnnTensorDescriptor_t descriptor, Handle record) {
  return size_of(descriptor, record, ask_tensor).bytes;
}

uint64_t dnn_filter(cudnnFilterDescriptor_t descriptor, Handle record) {
  return size_of(descriptor, record, ask_filter).bytes;
}

// Other networks ignore their cell state, whatever is passed for it.
uint64_t dnn_cells(cudnnRNNDescriptor_t network, cudnnTensorDescriptor_t cells, Handle record) {
  cudnnRNNMode_t mode = CUDNN_GRU;
  (void)SYMBOL(cudnnGetRNNDescriptor_v8)(network, NULL, &mode, NULL, NULL, NULL, NULL, NULL, NULL,
                                         NULL, NULL, NULL, NULL, NULL, NULL);
  return mode == CUDNN_LSTM ? dnn_tensor(cells, record) : 0;
}

void dnn_keep_type(Call *call, cudnnDataType_t type) {
  attached_set_note(call->handles[0], NOTE_ELEMENT, dnn_type_size(type));
}

void dnn_keep_sequences(Call *call, cudnnDataType_t type, cudnnRNNDataLayout_t layout, int longest,
                        int batch, int width, const int *lengths) {
  uint64_t steps = 0;
  for (int i = 0; i < batch; i++) {
    steps += shape_array(layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED ? lengths[i] : longest);
  }
  uint64_t bytes = call_product(steps, shape_array(width) * dnn_type_size(type));
  attached_set_note(call->handles[0], NOTE_BYTES, bytes);
  attached_set_note(call->handles[0], NOTE_BATCH, shape_array(batch));
  dnn_keep_type(call, type);
}

uint64_t dnn_sequences(Handle data) { return attached_note(data, NOTE_BYTES); }

uint64_t dnn_lengths(Handle data) { return attached_note(data, NOTE_BATCH) * sizeof(int32_t); }

static size_t or_float(size_t bytes) { return bytes ? bytes : sizeof(float); }

size_t dnn_padding(Handle data) { return or_float(attached_note(data, NOTE_ELEMENT)); }

size_t dnn_element(cudnnTensorDescriptor_t tensor, Handle record) {
  return or_float(dnn_type_size(size_of(tensor, record, ask_tensor).type));
}

static size_t factor_for(cudnnDataType_t type) {
  return type == CUDNN_DATA_DOUBLE ? sizeof(double) : sizeof(float);
}

size_t dnn_factor(cudnnTensorDescriptor_t tensor, Handle record) {
  return factor_for(size_of(tensor, record, ask_tensor).type);
}

size_t dnn_filter_factor(cudnnFilterDescriptor_t filter, Handle record) {
  return factor_for(size_of(filter, record, ask_filter).type);
}

int64_t dnn_steps(cudnnSeqDataDescriptor_t queries, int current) {
  Tensor data = {0};
  (void)SYMBOL(cudnnGetSeqDataDescriptor)(queries, &data.type, &data.rank, CUDNN_SEQDATA_DIM_COUNT,
                                          data.sizes, NULL, NULL, 0, NULL, NULL);
  int steps = data.sizes[CUDNN_SEQDATA_TIME_DIM];
  if (steps < 1) return 1;
  return current >= 0 && current < steps ? current + 1 : steps;
}

int64_t dnn_batch(cudnnTensorDescriptor_t probabilities) {
  Tensor tensor = tensor_of(probabilities);
  return tensor.rank > 1 ? tensor.sizes[1] : 1;
}

int64_t dnn_labels(Call *call, const char *name, jintArray lengths,
                   cudnnTensorDescriptor_t probabilities) {
  if (tensor_of(probabilities).rank < 2) return 1;
  int64_t batch = dnn_batch(probabilities);
  const int *each = array_argument(call, name, lengths, ELEMENT_INT, batch, ARGUMENT_IN);
  int64_t labels = 0;
  for (int64_t i = 0; i < batch && call_open(call); i++) labels += (int64_t)shape_array(each[i]);
  return labels;
}

size_t dnn_attribute_size(cudnnBackendAttributeType_t type) {
  switch (type) {
    case CUDNN_TYPE_BOOLEAN:
    case CUDNN_TYPE_CHAR:
      return 1;
    case CUDNN_TYPE_HANDLE:
    case CUDNN_TYPE_INT64:
    case CUDNN_TYPE_DOUBLE:
    case CUDNN_TYPE_VOID_PTR:
    case CUDNN_TYPE_BACKEND_DESCRIPTOR:
      return sizeof(int64_t);
    case CUDNN_TYPE_FRACTION:
      return sizeof(cudnnFraction_t);
    default:
      return sizeof(int32_t);
  }
}
