// All that generated code may call.
#ifndef CU4J_ENTRY_H
#define CU4J_ENTRY_H

#include "allocations.h"
#include "arguments.h"
#include "callback.h"
#include "context.h"
#include "copy.h"
#include "diagnose.h"
#include "graph_capture.h"
#include "graph_memory.h"
#include "graph_needs.h"
#include "handle_objects.h"
#include "host.h"
#include "keep.h"
#include "kernel_info.h"
#include "launch.h"
#include "legacy.h"
#include "module.h"
#include "natives.h"
#include "nodes.h"
#include "pitched.h"
#include "pools.h"
#include "program.h"
#include "quick.h"
#include "quirks.h"
#include "ranges.h"
#include "struct_tables.h"
#include "user_object.h"
#include "uses.h"

#endif
