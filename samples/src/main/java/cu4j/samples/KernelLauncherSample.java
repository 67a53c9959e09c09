package cu4j.samples;

import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuModuleUnload;

import java.io.IOException;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.utils.KernelLauncher;

/** Compiles and calls a kernel with {@link KernelLauncher}, and times the call with events. */
public final class KernelLauncherSample {
  private static final int N = 1 << 16;
  private static final int THREADS = 256;

  private KernelLauncherSample() {}

  public static void main(String[] args) throws IOException {
    // The launcher starts CUDA and leaves a context current, for the calls below.
    String ptx = Samples.readyPtx("saxpy");
    KernelLauncher saxpy =
        ptx == null
            ? KernelLauncher.compile(Samples.source("saxpy"), "saxpy")
            : KernelLauncher.load(ptx, "saxpy");

    float[] x = new float[N];
    float[] expected = new float[N];
    for (int i = 0; i < N; i++) {
      x[i] = i;
      expected[i] = 3f * i + 1;
    }
    float[] result = new float[N];
    float[] millis = new float[1];
    long bytes = (long) N * Sizeof.FLOAT;
    try (CUdeviceptr deviceX = new CUdeviceptr();
        CUdeviceptr deviceY = new CUdeviceptr();
        CUevent start = new CUevent();
        CUevent stop = new CUevent()) {
      cuMemAlloc(deviceX, bytes);
      cuMemAlloc(deviceY, bytes);
      cuMemcpyHtoD(deviceX, Pointer.to(x), bytes);
      cuMemsetD32(deviceY, Float.floatToIntBits(1), N);
      cuEventCreate(start, CU_EVENT_DEFAULT);
      cuEventCreate(stop, CU_EVENT_DEFAULT);

      saxpy.setGridSize(N / THREADS, 1).setBlockSize(THREADS, 1, 1);
      cuEventRecord(start, null);
      saxpy.call(N, 3f, deviceX, deviceY);
      cuEventRecord(stop, null);
      cuEventSynchronize(stop);

      cuEventElapsedTime(millis, start, stop);
      cuMemcpyDtoH(Pointer.to(result), deviceY, bytes);
    }
    cuModuleUnload(saxpy.getModule());

    int wrong = Arrays.mismatch(expected, result);
    Samples.check(wrong < 0, "element " + wrong + " differs from the CPU's");
    System.out.printf("KernelLauncher: saxpy on %d floats is correct, in %.3f ms%n", N, millis[0]);
  }
}
