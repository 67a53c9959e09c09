// Modules of parsed PTX, and their kernels.
#ifndef CU4J_SIMULATOR_MODULE_H
#define CU4J_SIMULATOR_MODULE_H

#include "context.h"

enum { LEGACY_PARAMETER_BYTES = 4096 };

// The code lives on, past an unload, while queued work or a graph holds the module.
typedef struct {
  Object object;
  PtxModule *code;
  List functions;
  List variables;  // held allocations, in the code's order
} Module;

typedef struct {
  Object object;
  Module *module;  // not held: unloading destroys its functions
  const PtxKernel *kernel;
  int max_dynamic_shared_bytes;
  int carveout;

  // What the legacy launch calls have set.
  unsigned block[3];
  unsigned shared_bytes;
  size_t parameter_bytes;
  uint8_t *parameters;
} Function;

extern const Class FUNCTION;

#define FIND_FUNCTION(handle)                 \
  FIND(Function, function, FUNCTION, handle); \
  TRY(context_status(function->object.context))

// How many blocks a multiprocessor would hold at once.
int function_occupancy(const Function *function, int block_size, size_t dynamic_shared_bytes);

#endif
