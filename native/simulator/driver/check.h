// Takes running work to the checks for races and uninitialised reads, and their findings to its
// context.
#ifndef CU4J_SIMULATOR_CHECK_H
#define CU4J_SIMULATOR_CHECK_H

#include "memory.h"
#include "order.h"

// A copy or the like, while it runs.
typedef struct {
  PtxOrder order;
  PtxOutcome outcome;
  PtxFault fault;
} Check;

// Describes the allocation, with its records if the checks are on. NULL gives an empty region.
// Without memory for the records, the context is lost.
PtxRegion check_region(Context *context, Allocation *allocation);
void check_begin(Check *check, const char *name);
// Call without the lock. What lies outside the range's region is not checked.
void check_range(Check *check, PtxRange range);
// For a copy to the host. Only memory that is wholly unwritten counts: results often have gaps.
void check_download(Check *check, const PtxRegion *source);
// False where the outcome is none of the checks'.
bool check_report(Context *context, PtxOutcome outcome, const PtxFault *fault);

#endif
