package cu4j.samples;

import static jcuda.driver.JCudaDriver.align;
import static jcuda.driver.JCudaDriver.cuFuncSetBlockShape;
import static jcuda.driver.JCudaDriver.cuLaunchGrid;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuParamSetSize;
import static jcuda.driver.JCudaDriver.cuParamSeti;
import static jcuda.driver.JCudaDriver.cuParamSetv;

import java.io.IOException;
import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;

/**
 * Multiplies two matrices in tiles through shared memory: once with {@code cuLaunchKernel}, and
 * once with the legacy launch calls that older programs use.
 */
@SuppressWarnings("deprecation")
public final class MatrixMulDrv {
  /** The side of a tile, as in matrix_mul.cu. */
  private static final int TILE = 16;

  private static final int HEIGHT_A = 12 * TILE;
  private static final int WIDTH_A = 8 * TILE;
  private static final int WIDTH_B = 10 * TILE;
  private static final double TOLERANCE = 1e-6;

  private MatrixMulDrv() {}

  public static void main(String[] args) throws IOException {
    try (LoadedKernel kernel = new LoadedKernel("matrix_mul", "matrixMul")) {
      run(kernel.device, kernel.function);
    }
  }

  private static void run(CUdevice device, CUfunction matrixMul) {
    Random random = new Random(1);
    float[] a = randomMatrix(random, HEIGHT_A * WIDTH_A);
    float[] b = randomMatrix(random, WIDTH_A * WIDTH_B);
    double[] expected = multiplyOnCpu(a, b);
    CUdeviceptr deviceA = upload(a);
    CUdeviceptr deviceB = upload(b);
    CUdeviceptr deviceC = upload(new float[expected.length]);
    System.out.printf(
        "matrixMulDrv: %d x %d times %d x %d on %s%n",
        HEIGHT_A, WIDTH_A, WIDTH_A, WIDTH_B, Samples.name(device));

    launch(matrixMul, deviceC, deviceA, deviceB);
    check("cuLaunchKernel", expected, deviceC);
    cuMemsetD32(deviceC, 0, expected.length);
    launchTheLegacyWay(matrixMul, deviceC, deviceA, deviceB);
    check("cuLaunchGrid", expected, deviceC);

    cuMemFree(deviceA);
    cuMemFree(deviceB);
    cuMemFree(deviceC);
  }

  private static void launch(CUfunction kernel, CUdeviceptr c, CUdeviceptr a, CUdeviceptr b) {
    Pointer parameters =
        Pointer.to(
            Pointer.to(c),
            Pointer.to(a),
            Pointer.to(b),
            Pointer.to(new int[] {WIDTH_A}),
            Pointer.to(new int[] {WIDTH_B}));
    cuLaunchKernel(
        kernel, WIDTH_B / TILE, HEIGHT_A / TILE, 1, TILE, TILE, 1, 0, null, parameters, null);
  }

  private static void launchTheLegacyWay(
      CUfunction kernel, CUdeviceptr c, CUdeviceptr a, CUdeviceptr b) {
    int offset = 0;
    for (CUdeviceptr matrix : new CUdeviceptr[] {c, a, b}) {
      offset = align(offset, Sizeof.POINTER);
      cuParamSetv(kernel, offset, Pointer.to(matrix), Sizeof.POINTER);
      offset += Sizeof.POINTER;
    }
    for (int width : new int[] {WIDTH_A, WIDTH_B}) {
      offset = align(offset, Sizeof.INT);
      cuParamSeti(kernel, offset, width);
      offset += Sizeof.INT;
    }
    cuParamSetSize(kernel, offset);
    cuFuncSetBlockShape(kernel, TILE, TILE, 1);
    cuLaunchGrid(kernel, WIDTH_B / TILE, HEIGHT_A / TILE);
  }

  private static void check(String launchedBy, double[] expected, CUdeviceptr product) {
    float[] actual = new float[expected.length];
    cuMemcpyDtoH(Pointer.to(actual), product, (long) actual.length * Sizeof.FLOAT);
    double squaredError = 0;
    double squaredNorm = 0;
    for (int i = 0; i < expected.length; i++) {
      squaredError += (actual[i] - expected[i]) * (actual[i] - expected[i]);
      squaredNorm += expected[i] * expected[i];
    }
    double error = Math.sqrt(squaredError / squaredNorm);
    Samples.check(error < TOLERANCE, launchedBy + " gave a relative L2 error of " + error);
    System.out.printf("  %-14s correct, relative L2 error %.1e%n", launchedBy, error);
  }

  private static CUdeviceptr upload(float[] matrix) {
    long bytes = (long) matrix.length * Sizeof.FLOAT;
    CUdeviceptr pointer = new CUdeviceptr();
    cuMemAlloc(pointer, bytes);
    cuMemcpyHtoD(pointer, Pointer.to(matrix), bytes);
    return pointer;
  }

  private static float[] randomMatrix(Random random, int size) {
    float[] matrix = new float[size];
    for (int i = 0; i < size; i++) {
      matrix[i] = random.nextFloat();
    }
    return matrix;
  }

  private static double[] multiplyOnCpu(float[] a, float[] b) {
    double[] c = new double[HEIGHT_A * WIDTH_B];
    for (int row = 0; row < HEIGHT_A; row++) {
      for (int k = 0; k < WIDTH_A; k++) {
        for (int column = 0; column < WIDTH_B; column++) {
          c[row * WIDTH_B + column] += (double) a[row * WIDTH_A + k] * b[k * WIDTH_B + column];
        }
      }
    }
    return c;
  }
}
