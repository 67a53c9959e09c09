package cu4j.samples;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;

import cu4j.DeviceInts;
import cu4j.DeviceLongs;
import cu4j.Gpu;
import cu4j.Grid;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Sums ints on the GPU in two passes, with two instances of one kernel template. */
public final class Reduction {
  private static final int THREADS = 256;

  private Reduction() {}

  /** Each overload gets the instance that its buffers' types fit. */
  interface Kernels {
    void sum(Grid grid, long n, DeviceInts values, DeviceLongs totals);

    void sum(Grid grid, long n, DeviceLongs values, DeviceLongs totals);
  }

  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      Kernels kernels = Samples.module(gpu, "reduction").bind(Kernels.class);

      int n = Samples.isSimulator(gpu.name()) ? 200_003 : 20_000_003;
      int[] numbers = new SplittableRandom(1).ints(n).toArray();
      int blocks = 8 * gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
      DeviceInts values = gpu.upload(numbers);
      DeviceLongs blockTotals = gpu.longs(blocks);
      DeviceLongs total = gpu.longs(1);

      Duration time =
          gpu.time(
              () -> {
                kernels.sum(Grid.of(blocks, THREADS), n, values, blockTotals);
                kernels.sum(Grid.of(1, THREADS), blocks, blockTotals, total);
              });

      long actual = total.toArray()[0];
      long expected = Arrays.stream(numbers).asLongStream().sum();
      Samples.check(actual == expected, actual + " instead of " + expected);
      System.out.printf(
          "reduction: the sum of %d ints, %d, is correct, in %.3f ms on %s%n",
          n, actual, time.toNanos() / 1e6, gpu.name());
    }
  }
}
