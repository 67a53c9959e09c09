package cu4j.samples;

import static jcuda.driver.JCudaDriver.cuCtxGetDevice;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasGetVector;
import static jcuda.jcublas.JCublas2.cublasSetVector;
import static jcuda.jcublas.JCublas2.cublasSgemm;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMalloc;

import java.io.IOException;
import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.jcublas.cublasHandle;

/**
 * Compares our tiled matrixMul kernel with {@code cublasSgemm}, in result and speed. Needs a GPU.
 */
public final class MatrixMulBlas {
  /** The side of a tile, as in matrix_mul.cu. */
  private static final int TILE = 16;

  // A is M x K and B is K x N, both stored by rows.
  private static final int M = 2048;
  private static final int K = 1024;
  private static final int N = 1536;
  private static final int REPEATS = 10;
  private static final double TOLERANCE = 1e-5;

  private MatrixMulBlas() {}

  public static void main(String[] args) throws IOException {
    Random random = new Random(1);
    try (cublasHandle handle = new cublasHandle();
        CUmodule module = new CUmodule();
        CUdeviceptr a = randomMatrix(random, M * K);
        CUdeviceptr b = randomMatrix(random, K * N);
        CUdeviceptr ours = randomMatrix(random, M * N);
        CUdeviceptr theirs = randomMatrix(random, M * N)) {
      cublasCreate(handle);
      CUdevice device = new CUdevice();
      cuCtxGetDevice(device);
      cuModuleLoad(module, Samples.moduleFile("matrix_mul", device));
      CUfunction kernel = new CUfunction();
      cuModuleGetFunction(kernel, module, "matrixMul");
      System.out.printf(
          "matrixMulBlas: %d x %d times %d x %d on %s%n", M, K, K, N, Samples.name(device));

      Pointer parameters =
          Pointer.to(
              Pointer.to(ours),
              Pointer.to(a),
              Pointer.to(b),
              Pointer.to(new int[] {K}),
              Pointer.to(new int[] {N}));
      time(
          "matrixMul",
          () ->
              cuLaunchKernel(
                  kernel, N / TILE, M / TILE, 1, TILE, TILE, 1, 0, null, parameters, null));

      // cuBLAS stores by columns, so it sees each matrix transposed: B times A gives C by rows.
      Pointer one = Pointer.to(new float[] {1});
      Pointer zero = Pointer.to(new float[] {0});
      time(
          "cublasSgemm",
          () ->
              cublasSgemm(
                  handle, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, one, b, N, a, K, zero, theirs, N));

      compare(download(ours), download(theirs));
    }
  }

  private static void time(String name, Runnable multiply) {
    multiply.run(); // The first call loads the kernel.
    cudaDeviceSynchronize();
    long start = System.nanoTime();
    for (int i = 0; i < REPEATS; i++) {
      multiply.run();
    }
    cudaDeviceSynchronize();
    double nanoseconds = (double) (System.nanoTime() - start) / REPEATS;
    System.out.printf(
        "  %-11s %8.3f ms, %6.0f GFLOP/s%n",
        name, nanoseconds / 1e6, 2.0 * M * N * K / nanoseconds);
  }

  private static void compare(float[] ours, float[] theirs) {
    double largest = 0;
    for (int i = 0; i < ours.length; i++) {
      largest = Math.max(largest, Math.abs(ours[i] - theirs[i]) / Math.abs(theirs[i]));
    }
    Samples.check(largest < TOLERANCE, "the products differ by up to " + largest);
    System.out.printf("  correct: the products agree to a relative %.1e%n", largest);
  }

  private static CUdeviceptr randomMatrix(Random random, int size) {
    float[] values = new float[size];
    for (int i = 0; i < size; i++) {
      values[i] = random.nextFloat();
    }
    CUdeviceptr matrix = new CUdeviceptr();
    cudaMalloc(matrix, (long) size * Sizeof.FLOAT);
    cublasSetVector(size, Sizeof.FLOAT, Pointer.to(values), 1, matrix, 1);
    return matrix;
  }

  private static float[] download(CUdeviceptr product) {
    float[] values = new float[M * N];
    cublasGetVector(values.length, Sizeof.FLOAT, product, 1, Pointer.to(values), 1);
    return values;
  }
}
