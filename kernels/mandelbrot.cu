constexpr int MAX_STEPS = 255;

struct View {
  int width;
  int height;
  double left;
  double top;
  double pixelSize;
};

// Counts the steps that each pixel's point takes to escape. The intrinsics fix the rounding of
// every operation, which the compiler would otherwise fuse as it likes, so a CPU can check them.
__global__ void mandelbrot(View view, int *steps) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= view.width || y >= view.height) return;
  double startRe = __fma_rn(x, view.pixelSize, view.left);
  double startIm = __fma_rn(-y, view.pixelSize, view.top);
  double re = 0;
  double im = 0;
  int step = 0;
  for (; step < MAX_STEPS && __fma_rn(re, re, __dmul_rn(im, im)) <= 4; step++) {
    double nextRe = __fma_rn(re, re, __fma_rn(-im, im, startRe));
    im = __fma_rn(2 * re, im, startIm);
    re = nextRe;
  }
  steps[y * view.width + x] = step;
}
