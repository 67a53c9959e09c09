package cu4j.samples;

import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemsetD32;

import java.io.IOException;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;

/** Times kernels with events, on the GPU's own clock, while the CPU is free to do other things. */
public final class EventTiming {
  private static final int THREADS = 256;
  private static final int LAUNCHES = 20;

  private EventTiming() {}

  public static void main(String[] args) throws IOException {
    try (LoadedKernel kernel = new LoadedKernel("saxpy", "saxpy")) {
      run(kernel.device, kernel.function);
    }
  }

  private static void run(CUdevice device, CUfunction saxpy) {
    int n = Samples.isSimulator(Samples.name(device)) ? 1 << 15 : 1 << 24;
    long bytes = (long) n * Sizeof.FLOAT;
    CUdeviceptr x = new CUdeviceptr();
    CUdeviceptr y = new CUdeviceptr();
    cuMemAlloc(x, bytes);
    cuMemAlloc(y, bytes);
    cuMemsetD32(x, Float.floatToIntBits(1), n);
    cuMemsetD32(y, Float.floatToIntBits(0), n);
    Pointer parameters =
        Pointer.to(
            Pointer.to(new int[] {n}), Pointer.to(new float[] {2}), Pointer.to(x), Pointer.to(y));

    CUevent start = new CUevent();
    CUevent stop = new CUevent();
    cuEventCreate(start, CU_EVENT_DEFAULT);
    cuEventCreate(stop, CU_EVENT_DEFAULT);
    long began = System.nanoTime();
    cuEventRecord(start, null);
    for (int i = 0; i < LAUNCHES; i++) {
      cuLaunchKernel(saxpy, n / THREADS, 1, 1, THREADS, 1, 1, 0, null, parameters, null);
    }
    cuEventRecord(stop, null);
    double queueingMillis = (System.nanoTime() - began) / 1e6;
    long polls = 0;
    while (cuEventQuery(stop) == CUDA_ERROR_NOT_READY) {
      polls++;
    }
    float[] gpuMillis = new float[1];
    cuEventElapsedTime(gpuMillis, start, stop);
    float[] result = new float[n];
    cuMemcpyDtoH(Pointer.to(result), y, bytes);

    cuEventDestroy(start);
    cuEventDestroy(stop);
    cuMemFree(x);
    cuMemFree(y);

    float[] expected = new float[n];
    Arrays.fill(expected, 2 * LAUNCHES);
    Samples.check(Arrays.equals(expected, result), "not every element is " + expected[0]);
    Samples.check(gpuMillis[0] > 0, "the events are " + gpuMillis[0] + " ms apart");
    System.out.printf(
        "eventTiming: %d launches on %d floats are correct on %s%n",
        LAUNCHES, n, Samples.name(device));
    System.out.printf("  the GPU worked for %.3f ms%n", gpuMillis[0]);
    System.out.printf(
        "  the CPU queued for %.3f ms, then polled %d times%n", queueingMillis, polls);
  }
}
