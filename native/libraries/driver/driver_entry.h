// What the driver's rules may call.
#ifndef CU4J_DRIVER_ENTRY_H
#define CU4J_DRIVER_ENTRY_H

#include "alignment.h"
#include "allocations.h"
#include "context.h"
#include "copy.h"
#include "coredump.h"
#include "diagnose.h"
#include "executable_loans.h"
#include "executable_needs.h"
#include "field_ranges.h"
#include "graph_capture.h"
#include "graph_loans.h"
#include "graph_memory.h"
#include "graph_needs.h"
#include "inherited_loans.h"
#include "kernel_info.h"
#include "launch.h"
#include "legacy.h"
#include "module.h"
#include "nodes.h"
#include "pitched.h"
#include "pools.h"
#include "quick_calls.h"
#include "quirks.h"
#include "ties.h"
#include "trampolines.h"
#include "untyped.h"
#include "user_object.h"

#endif
