// One step of heat flowing round a ring of n cells.
__global__ void diffuse(int n, const float *before, float *after) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  after[i] = 0.5f * before[i] + 0.25f * (before[(i + n - 1) % n] + before[(i + 1) % n]);
}
