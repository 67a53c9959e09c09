template <typename T>
__device__ T warpSum(T value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  return value;
}

// Leaves each block's share of the sum in totals[blockIdx.x]. Any number of blocks will do, each of
// whole warps.
template <typename Value, typename Total>
__global__ void sum(long long n, const Value *values, Total *totals) {
  __shared__ Total warpTotals[32];
  long long stride = (long long)gridDim.x * blockDim.x;
  Total total = 0;
  for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    total += values[i];
  }
  total = warpSum(total);
  if (threadIdx.x % 32 == 0) warpTotals[threadIdx.x / 32] = total;
  __syncthreads();
  if (threadIdx.x < 32) {
    total = warpSum(threadIdx.x < blockDim.x / 32 ? warpTotals[threadIdx.x] : Total(0));
    if (threadIdx.x == 0) totals[blockIdx.x] = total;
  }
}

template __global__ void sum(long long, const int *, long long *);
template __global__ void sum(long long, const long long *, long long *);
