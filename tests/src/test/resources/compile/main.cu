#include "parts/factor.cuh"
__global__ void fromResource(int *out) { *out = FACTOR * BASE; }
