#include "../common/base.cuh"
#define FACTOR 6
