extern "C" __global__ void invert(int n, float *values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = 1.0f / values[i];
}
