package cu4j.samples;

import static jcuda.driver.JCudaDriver.cuCtxGetDevice;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasSnrm2;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import java.io.IOException;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.jcublas.cublasHandle;

/**
 * Mixes three APIs on one vector: the runtime allocates it, a kernel of our own inverts its
 * elements through the driver, and cuBLAS takes its norm before and after. Needs a GPU.
 */
public final class VectorNorm {
  private static final int N = 100_000;
  private static final long BYTES = (long) N * Sizeof.FLOAT;
  private static final int BLOCK = 256;
  private static final double TOLERANCE = 1e-5;

  private VectorNorm() {}

  public static void main(String[] args) throws IOException {
    float[] values = new float[N];
    float[] inverses = new float[N];
    for (int i = 0; i < N; i++) {
      values[i] = 1 + i % 100;
      inverses[i] = 1 / values[i];
    }

    // The first runtime call makes a context current, which the driver and cuBLAS then use.
    Pointer vector = new Pointer();
    cudaMalloc(vector, BYTES);
    cudaMemcpy(vector, Pointer.to(values), BYTES, cudaMemcpyHostToDevice);
    cublasHandle handle = new cublasHandle();
    cublasCreate(handle);
    CUdevice device = new CUdevice();
    cuCtxGetDevice(device);
    System.out.printf("vectorNorm: %d floats on %s%n", N, Samples.name(device));
    checkNorm("before", handle, vector, values);

    CUmodule module = new CUmodule();
    cuModuleLoad(module, Samples.moduleFile("invert", device));
    CUfunction invert = new CUfunction();
    cuModuleGetFunction(invert, module, "invert");
    Pointer parameters = Pointer.to(Pointer.to(new int[] {N}), Pointer.to(vector));
    cuLaunchKernel(invert, (N + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, parameters, null);
    checkNorm("after", handle, vector, inverses);

    cudaMemcpy(Pointer.to(values), vector, BYTES, cudaMemcpyDeviceToHost);
    int differing = Arrays.mismatch(values, inverses);
    Samples.check(differing < 0, "inverse " + differing + " differs");

    cuModuleUnload(module);
    cublasDestroy(handle);
    cudaFree(vector);
  }

  private static void checkNorm(String when, cublasHandle handle, Pointer vector, float[] values) {
    float[] norm = new float[1];
    cublasSnrm2(handle, N, vector, 1, Pointer.to(norm));
    double squares = 0;
    for (float value : values) {
      squares += (double) value * value;
    }
    double expected = Math.sqrt(squares);
    Samples.check(
        Math.abs(norm[0] - expected) < TOLERANCE * expected,
        "the norm " + when + " is " + norm[0] + ", not " + expected);
    System.out.printf("  norm %-6s %10.3f, correct%n", when, norm[0]);
  }
}
