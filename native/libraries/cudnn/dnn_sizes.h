// The sizes that cuDNN's descriptors imply. Most are asked of cuDNN, which also fills descriptors
// in itself, so the descriptors must be guarded.
#ifndef CU4J_DNN_SIZES_H
#define CU4J_DNN_SIZES_H

#include "cudnn_library.h"

// Bytes, or 0 where they are not certain.
size_t dnn_type_size(cudnnDataType_t type);
uint64_t dnn_tensor(cudnnTensorDescriptor_t descriptor, Handle record);
uint64_t dnn_filter(cudnnFilterDescriptor_t descriptor, Handle record);
uint64_t dnn_cells(cudnnRNNDescriptor_t network, cudnnTensorDescriptor_t cells, Handle record);
uint64_t dnn_sequences(Handle data);
uint64_t dnn_lengths(Handle data);

// The bytes of a value on the host.
size_t dnn_element(cudnnTensorDescriptor_t tensor, Handle record);
size_t dnn_factor(cudnnTensorDescriptor_t tensor, Handle record);
size_t dnn_filter_factor(cudnnFilterDescriptor_t filter, Handle record);
size_t dnn_padding(Handle data);
size_t dnn_attribute_size(cudnnBackendAttributeType_t type);

// The lengths of arrays on the host. Each is 1 for a descriptor that cuDNN will refuse.
int64_t dnn_batch(cudnnTensorDescriptor_t probabilities);
int64_t dnn_labels(Call *call, const char *name, jintArray lengths,
                   cudnnTensorDescriptor_t probabilities);
int64_t dnn_steps(cudnnSeqDataDescriptor_t queries, int current);

// Before a call that writes to the descriptor of a tensor or a filter.
void dnn_redescribed(void);

// After a descriptor of sequences has been set.
void dnn_keep_type(Call *call, cudnnDataType_t type);
void dnn_keep_sequences(Call *call, cudnnDataType_t type, cudnnRNNDataLayout_t layout, int longest,
                        int batch, int width, const int *lengths);

#endif
