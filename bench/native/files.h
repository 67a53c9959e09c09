// The host's half of a file's copy, with no GPU in it: what the operating system allows.
#ifndef CU4J_BENCH_FILES_H
#define CU4J_BENCH_FILES_H

#include "works.h"

extern const Work file_works[];

#endif
