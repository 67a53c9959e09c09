#include "../shared/base.cuh"
#define FACTOR 6
