// Times the matrixMul sample's kernel on the simulator against a plain scalar loop. Build it
// without vectorisation. In the repository's root: simulator_speed SIMULATOR NVRTC
#include <stdio.h>
#include <stdlib.h>

#include "../tests/native/differential/cuda_libraries.h"
#include "os.h"

enum { SIDE = 512, TILE = 16, ROUNDS = 7 };

static float a[SIDE * SIDE], b[SIDE * SIDE], expected[SIDE * SIDE], simulated[SIDE * SIDE];

static void multiply(void) {
  for (int row = 0; row < SIDE; row++) {
    for (int column = 0; column < SIDE; column++) {
      float sum = 0;
      for (int k = 0; k < SIDE; k++) sum += a[row * SIDE + k] * b[k * SIDE + column];
      expected[row * SIDE + column] = sum;
    }
  }
}

static int ascending(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static double median(double *times) {
  qsort(times, ROUNDS, sizeof *times, ascending);
  return times[ROUNDS / 2];
}

static CUfunction load_kernel(void *driver, const char *nvrtc) {
  const char *no_options[] = {NULL};
  char *source = read_text("kernels/matrix_mul.cu");
  char *ptx = compile_to_ptx(open_nvrtc(nvrtc), source, "matrix_mul.cu", no_options);
  CUmodule module;
  CUfunction kernel;
  CALL(driver, cuModuleLoadData, &module, ptx);
  CALL(driver, cuModuleGetFunction, &kernel, module, "matrixMul");
  free(source);
  free(ptx);
  return kernel;
}

static CUdeviceptr upload(void *driver, const float *matrix) {
  CUdeviceptr address;
  CALL(driver, cuMemAlloc, &address, sizeof a);
  CALL(driver, cuMemcpyHtoD, address, matrix, sizeof a);
  return address;
}

int main(int count, char **arguments) {
  if (count != 3) {
    (void)fputs("Usage, in the repository's root: simulator_speed SIMULATOR NVRTC\n", stderr);
    return 2;
  }
  // Small whole numbers, so that both products are exact.
  for (int i = 0; i < SIDE * SIDE; i++) {
    a[i] = (float)(i % 17 - 8);
    b[i] = (float)(i % 13 - 6);
  }
  void *driver = open_driver(arguments[1]);
  CUfunction kernel = load_kernel(driver, arguments[2]);
  CUdeviceptr product = upload(driver, simulated);
  CUdeviceptr left = upload(driver, a);
  CUdeviceptr right = upload(driver, b);
  int side = SIDE;
  void *parameters[] = {&product, &left, &right, &side, &side};

  double loop[ROUNDS], simulator[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t start = os_nanoseconds();
    multiply();
    uint64_t middle = os_nanoseconds();
    CALL(driver, cuLaunchKernel, kernel, SIDE / TILE, SIDE / TILE, 1, TILE, TILE, 1, 0, NULL,
         parameters, NULL);
    CALL(driver, cuMemcpyDtoH, simulated, product, sizeof simulated);
    loop[round] = (double)(middle - start) / 1e6;
    simulator[round] = (double)(os_nanoseconds() - middle) / 1e6;
  }
  for (int i = 0; i < SIDE * SIDE; i++) {
    if (simulated[i] == expected[i]) continue;
    (void)fprintf(stderr, "Element %d is %g, not %g\n", i, simulated[i], expected[i]);
    return 1;
  }
  printf("%d x %d matrixMul: scalar C %.0f ms, simulator %.0f ms on %u CPUs, ratio %.1f\n", SIDE,
         SIDE, median(loop), median(simulator), (unsigned)os_cpu_count(),
         median(simulator) / median(loop));
  return 0;
}
