// Stands for any work on one piece of a data set: some rounds of a xorshift on every value.
__global__ void scramble(int n, int rounds, unsigned *values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned value = values[i];
  for (int round = 0; round < rounds; round++) {
    value ^= value << 13;
    value ^= value >> 17;
    value ^= value << 5;
  }
  values[i] = value;
}
