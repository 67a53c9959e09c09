// Keeps the callbacks and buffers that are given to an executable's own nodes, for which the driver
// has no user objects. One that is replaced lasts until the launches before that have finished,
// which a host function after each launch tells us. So nothing ever waits.
#ifndef CU4J_EXECUTABLE_LOANS_H
#define CU4J_EXECUTABLE_LOANS_H

#include "driver_library.h"

// After the call has set the node.
void loans_executable_changed(Call *call, Handle executable, CUgraphNode node);
// An update ends what its nodes were given, and so does a destroy. The second comes before that.
void loans_executable_updated(Call *call, Handle executable);
void loans_executable_ending(Call *call, Handle executable);
void loans_launched(Handle executable, CUstream stream);

#endif
