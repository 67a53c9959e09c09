// Reads the driver's own account of a failure, which it keeps from CUDA 12.9 on.
#ifndef CU4J_DRIVER_LOG_H
#define CU4J_DRIVER_LOG_H

#include "guard.h"
#include "text.h"

// So that what is in the log now explains no later failure.
void driver_log_skip(ThreadState *thread);
// Adds the lines of this thread's latest failure.
void driver_log_read(ThreadState *thread, Text *text);

#endif
