constexpr int TILE = 16;

// c = a * b, all row-major, with every side a multiple of TILE. A block of TILE x TILE threads
// makes one tile of c, and reads each tile of a and b that it needs from global memory once.
extern "C" __global__ void matrixMul(float *c, const float *a, const float *b, int widthA,
                                     int widthB) {
  __shared__ float tileA[TILE][TILE];
  __shared__ float tileB[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y;
  int column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < widthA; start += TILE) {
    tileA[threadIdx.y][threadIdx.x] = a[row * widthA + start + threadIdx.x];
    tileB[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * widthB + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += tileA[threadIdx.y][k] * tileB[k][threadIdx.x];
    __syncthreads();
  }
  c[row * widthB + column] = sum;
}
