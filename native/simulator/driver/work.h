// One checked, unchanging piece of work. Streams queue it, and graphs keep it to queue many times.
#ifndef CU4J_SIMULATOR_WORK_H
#define CU4J_SIMULATOR_WORK_H

#include "context.h"

typedef struct Work Work;

typedef struct {
  Class class;
  CUgraphNodeType node_type;
  // Called with the lock, which it may give up. `context` is the stream's. May be NULL.
  void (*run)(Work *work, Context *context);
  bool runs_after_fault;
} WorkClass;

// The first member of every kind of work. Work is never published.
struct Work {
  Object object;
};

static inline const WorkClass *work_class(const Work *work) {
  return (const WorkClass *)work->object.class;
}

// These check their arguments. On success the caller owns `*work`.
CUresult empty_work(Work **work);
// `context` is where a library's kernel runs; NULL stands for the current one.
CUresult kernel_work(const CUDA_KERNEL_NODE_PARAMS_v1 *launch, Context *context, bool cooperative,
                     Work **work);
CUresult copy_work(const CUDA_MEMCPY3D *box, Work **work);
CUresult fill_work(const CUDA_MEMSET_NODE_PARAMS *rows, Work **work);
CUresult host_work(const CUDA_HOST_NODE_PARAMS *call, Work **work);
CUresult event_work(CUgraphNodeType type, CUevent event, Work **work);
CUresult batch_work(const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch, Work **work);
CUresult allocation_work(CUDA_MEM_ALLOC_NODE_PARAMS *request, Work **work);  // sets dptr
CUresult free_work(CUdeviceptr address, Work **work);

// What each was made from. The pointers in it live as long as the work.
const CUDA_KERNEL_NODE_PARAMS_v1 *kernel_work_parameters(const Work *work);
const CUDA_MEMCPY3D *copy_work_parameters(const Work *work);
const CUDA_MEMSET_NODE_PARAMS *fill_work_parameters(const Work *work);
const CUDA_HOST_NODE_PARAMS *host_work_parameters(const Work *work);
CUevent event_work_event(const Work *work);
CUDA_BATCH_MEM_OP_NODE_PARAMS batch_work_parameters(const Work *work);
CUDA_MEM_ALLOC_NODE_PARAMS pool_work_parameters(const Work *work);  // of an allocation or a free
bool kernel_work_is_cooperative(const Work *work);

#endif
