package cu4j.tests.transfer;

import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sizes and offsets past 32 bits. This needs 10 GiB of host memory, and 5 on the device. */
@OnDevice
@Tag("slow")
class HugeCopyTest {
  private static final long GIB = 1L << 30;

  private static float valueAt(int index) {
    return (float) (index % 1_000_003);
  }

  static final class Scenario {
    public static void main(String[] args) {
      TestDevice.makeCurrent();
      float[] array = new float[(1 << 30) + 1001];
      long bytes = 4L * array.length;
      IntStream.range(0, array.length).parallel().forEach(i -> array[i] = valueAt(i));
      CUdeviceptr device = Copies.zeroed(5 * GIB);
      cuMemcpyHtoD(device, array, 0, array.length);

      var pinned = new Pointer();
      cuMemAllocHost(pinned, 5 * GIB);
      cuMemcpyDtoH(pinned, device, 5 * GIB);
      for (long at : new long[] {0, 2 * GIB - 4, 2 * GIB, 4 * GIB - 4, 4 * GIB, bytes - 4}) {
        assertThat(pinned.getByteBuffer(at, 4).getFloat()).isEqualTo(valueAt((int) (at / 4)));
      }
      assertThat(pinned.getByteBuffer(5 * GIB - 4, 4).getInt()).isZero();

      // Shifted by one element, so that every value must change.
      cuMemcpyDtoH(Pointer.to(array).withByteOffset(4), device, bytes - 4);
      assertThat(
              IntStream.range(1, array.length)
                  .parallel()
                  .filter(i -> array[i] != valueAt(i - 1))
                  .findAny())
          .isEmpty();

      cuMemcpyDtoH(Pointer.to(array).withByteOffset(bytes - 4), device.withByteOffset(28), 4);
      assertThat(array[array.length - 1]).isEqualTo(valueAt(7));
    }
  }

  @Test
  void anArrayAbove4GiBAnd5GiBOfPinnedMemoryWork() {
    ChildJvm.of(Scenario.class)
        .withoutJniChecks()
        .option("-Xmx5g", "-XX:+UseG1GC")
        .run()
        .assertSuccess();
  }
}
