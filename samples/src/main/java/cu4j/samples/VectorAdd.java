package cu4j.samples;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleUnload;

import java.io.IOException;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** Adds two vectors on the GPU, as a JCuda program does it. */
public final class VectorAdd {
  private static final int N = 100_000;
  private static final int THREADS = 256;

  private VectorAdd() {}

  public static void main(String[] args) throws IOException {
    cuInit(0);
    CUdevice device = new CUdevice();
    cuDeviceGet(device, 0);
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, device);

    CUmodule module = new CUmodule();
    cuModuleLoad(module, Samples.moduleFile("vector_add", device));
    CUfunction vectorAdd = new CUfunction();
    cuModuleGetFunction(vectorAdd, module, "vectorAdd");

    float[] a = new float[N];
    float[] b = new float[N];
    for (int i = 0; i < N; i++) {
      a[i] = i;
      b[i] = i / 3f;
    }
    long bytes = (long) N * Sizeof.FLOAT;
    CUdeviceptr deviceA = new CUdeviceptr();
    CUdeviceptr deviceB = new CUdeviceptr();
    CUdeviceptr deviceSum = new CUdeviceptr();
    cuMemAlloc(deviceA, bytes);
    cuMemAlloc(deviceB, bytes);
    cuMemAlloc(deviceSum, bytes);
    cuMemcpyHtoD(deviceA, Pointer.to(a), bytes);
    cuMemcpyHtoD(deviceB, Pointer.to(b), bytes);

    Pointer parameters =
        Pointer.to(
            Pointer.to(new int[] {N}),
            Pointer.to(deviceA),
            Pointer.to(deviceB),
            Pointer.to(deviceSum));
    int blocks = (N + THREADS - 1) / THREADS;
    cuLaunchKernel(vectorAdd, blocks, 1, 1, THREADS, 1, 1, 0, null, parameters, null);
    float[] sum = new float[N];
    cuMemcpyDtoH(Pointer.to(sum), deviceSum, bytes);

    cuMemFree(deviceA);
    cuMemFree(deviceB);
    cuMemFree(deviceSum);
    cuModuleUnload(module);
    cuCtxDestroy(context);

    float[] expected = new float[N];
    for (int i = 0; i < N; i++) {
      expected[i] = a[i] + b[i];
    }
    int wrong = Arrays.mismatch(expected, sum);
    Samples.check(wrong < 0, "sum " + wrong + " differs from the CPU's");
    System.out.println("vectorAdd: " + N + " sums are correct on " + Samples.name(device));
  }
}
