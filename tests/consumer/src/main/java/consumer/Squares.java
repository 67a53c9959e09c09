package consumer;

import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;

import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.Grid;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftResult;

/** Runs a kernel, through both the safe API and JCuda's, and calls cu4j-libraries. */
public final class Squares {
  private static final String SOURCE =
      """
      extern "C" __global__ void square(int n, int *out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = i * i;
      }
      """;

  interface Kernels {
    void square(Grid grid, int n, DeviceInts out);
  }

  private Squares() {}

  public static void main(String[] args) {
    int[] squares = new int[5];
    int n = squares.length;
    try (Gpu gpu = Gpu.open();
        DeviceInts out = gpu.ints(n)) {
      gpu.compile(SOURCE).bind(Kernels.class).square(Grid.covering(n), n, out);
      gpu.synchronize();
      gpu.withContext(
          () -> cuMemcpyDtoH(Pointer.to(squares), out.pointer(), (long) n * Sizeof.INT));
    }
    // This reaches the second jar's entry points whether or not cuFFT is installed.
    JCufft.setExceptionsEnabled(false);
    if (JCufft.cufftSetAutoAllocation(new cufftHandle(), 0) == cufftResult.CUFFT_SUCCESS) {
      throw new IllegalStateException("cuFFT took a plan that was never made");
    }
    System.out.println("squares: " + Arrays.toString(squares));
  }
}
