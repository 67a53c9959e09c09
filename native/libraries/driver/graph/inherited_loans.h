// Driver 580 leaks 200 bytes for each executable that is launched with any user object. So in a
// program that makes executables without end, ours are out of the graph while the driver reads it,
// and the executable keeps what they stand for as it does what its own nodes are given. That adds a
// host function to each launch, which a program with few executables is spared.
#ifndef CU4J_INHERITED_LOANS_H
#define CU4J_INHERITED_LOANS_H

#include "driver_library.h"

// The last step before the driver makes an executable of the graph, or updates the one given.
void loans_set_aside(Call *call, Handle graph, Handle executable);
// One of these two follows: the first after a failure.
void loans_put_back(Call *call);
void loans_inherited(Call *call, Handle graph, Handle executable);

#endif
