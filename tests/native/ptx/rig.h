// The least of a driver that the interpreter needs. Every region comes from malloc at its exact
// size, so that ASan sees an access that the interpreter should have refused.
#ifndef CU4J_TESTS_PTX_RIG_H
#define CU4J_TESTS_PTX_RIG_H

#include "check.h"
#include "os.h"
#include "ptx/ptx.h"

enum { RIG_WORDS = 4096, RIG_REGIONS = 64 };

typedef struct {
  PtxModule *module;
  PtxLaunch launch;
  PtxFault fault;
  atomic_bool cancel;
  uint32_t *words;  // RIG_WORDS of them, zeroed; every 8-byte parameter points here
  PtxRegion regions[RIG_REGIONS];
  uint32_t region_count;
  OsMutex printing;
  char printed[4096];
} Rig;

// Takes over the module, whose variables must number less than RIG_REGIONS.
void rig_open(Rig *rig, PtxModule *module);
void rig_close(Rig *rig);
// Launches with whatever else `rig->launch` holds. Other parameters are filled with the byte 0.
PtxOutcome rig_run(Rig *rig, uint32_t kernel, uint32_t blocks, uint32_t threads);

#define RIG_HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

// Opens a module of `declarations` and a kernel k around `body`. Without line breaks in
// `declarations`, the body starts on line 5. It finds %p0-7, %h0-7, %r0-15 and %d0-7, and these
// set: %t, the thread's index; %b, the block's; %out, the words; %own, the word at the thread's
// index.
void rig_open_kernel(Rig *rig, const char *declarations, const char *body);
PtxModule *rig_parse_kernel(const char *declarations, const char *body, PtxLoadProblem *problem);

#endif
