package cu4j.samples;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD8;

import java.util.Arrays;
import java.util.Random;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;

/** Measures copies between the device and a Java array, pinned memory, and the device itself. */
public final class BandwidthTest {
  private static final int ROUNDS = 7;

  private BandwidthTest() {}

  public static void main(String[] args) {
    cuInit(0);
    CUdevice device = new CUdevice();
    cuDeviceGet(device, 0);
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, device);

    int bytes = Samples.isSimulator(Samples.name(device)) ? 4 << 20 : 64 << 20;
    byte[] sent = new byte[bytes];
    byte[] received = new byte[bytes];
    new Random(1).nextBytes(sent);
    CUdeviceptr first = new CUdeviceptr();
    CUdeviceptr second = new CUdeviceptr();
    Pointer pinned = new Pointer();
    cuMemAlloc(first, bytes);
    cuMemAlloc(second, bytes);
    cuMemAllocHost(pinned, bytes);
    System.out.printf("bandwidthTest: %d MiB on %s%n", bytes >> 20, Samples.name(device));

    // The data takes every path in turn, so one comparison at the end checks them all.
    measure("Java array to device", bytes, () -> cuMemcpyHtoD(first, Pointer.to(sent), bytes));
    measure("Device to pinned memory", bytes, () -> cuMemcpyDtoH(pinned, first, bytes));
    measure("Pinned memory to device", bytes, () -> cuMemcpyHtoD(second, pinned, bytes));
    cuMemsetD8(first, (byte) 0, bytes);
    measure("Device to device", bytes, () -> cuMemcpyDtoD(first, second, bytes));
    measure("Device to Java array", bytes, () -> cuMemcpyDtoH(Pointer.to(received), first, bytes));

    cuMemFreeHost(pinned);
    cuMemFree(first);
    cuMemFree(second);
    cuCtxDestroy(context);

    int wrong = Arrays.mismatch(sent, received);
    Samples.check(wrong < 0, "byte " + wrong + " changed on the way");
    System.out.println("The data that came back is correct");
  }

  /** Prints the median rate, which leaves out the first round's set-up. */
  private static void measure(String label, int bytes, Runnable copy) {
    long[] nanos = new long[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      copy.run();
      cuCtxSynchronize();
      nanos[round] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    System.out.printf("  %-24s %8.1f GB/s%n", label, (double) bytes / nanos[ROUNDS / 2]);
  }
}
