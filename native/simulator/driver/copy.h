// The one path that every copy takes, as a box of rows.
#ifndef CU4J_SIMULATOR_COPY_H
#define CU4J_SIMULATOR_COPY_H

#include "call.h"

// An entry point's whole body. Without `async`, `handle` is the legacy stream.
CUresult copy_box(const CUDA_MEMCPY3D *box, CUstream handle, bool async);

#endif
