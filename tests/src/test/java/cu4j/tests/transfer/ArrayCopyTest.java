package cu4j.tests.transfer;

import static cu4j.tests.transfer.Copies.KIB;
import static cu4j.tests.transfer.Copies.MIB;
import static cu4j.tests.transfer.Copies.assertSameBytes;
import static cu4j.tests.transfer.Copies.checkRoundTrip;
import static cu4j.tests.transfer.Copies.contents;
import static cu4j.tests.transfer.Copies.randomBytes;
import static cu4j.tests.transfer.Copies.zeroed;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@OnDevice
class ArrayCopyTest {
  @BeforeEach
  void stage() {
    Copies.earnStaging();
  }

  @ParameterizedTest
  @EnumSource
  void rangesMayBeginAndEndInsideAnElement(Element element) {
    for (int offset = 0; offset <= element.size; offset++) {
      for (int count : new int[] {0, 1, 2, 7, 8, 9, 17}) {
        checkRoundTrip(element, offset, element.size - offset, count);
      }
    }
    // Here the threads' parts meet inside elements too.
    checkRoundTrip(element, 5, 3, MIB + 3);
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 16 * KIB, 128 * KIB, 256 * KIB, 512 * KIB, MIB, 2 * MIB, 4 * MIB})
  void sizesAroundEachThresholdArrive(int threshold) {
    for (int count = threshold - 1; count <= threshold + 1; count++) {
      checkRoundTrip(Element.FLOAT, 0, count % 4, count);
    }
  }

  @Test
  void aCopyLargerThanItsStagingArrives() {
    checkRoundTrip(Element.DOUBLE, 1, 6, 35 * MIB + 1);
  }

  @Test
  void randomRangesArrive() {
    Copies.checkRandomRanges(1, 70);
  }

  static final class WithCriticalSections {
    public static void main(String[] args) {
      TestDevice.makeCurrent();
      Copies.earnStaging();
      Copies.checkRandomRanges(2, 70);
      for (Element element : Element.values()) {
        checkRoundTrip(element, 3, 5, 3 * MIB + 1);
      }
      checkRoundTrip(Element.LONG, 7, 1, 35 * MIB + 5);
      assertThat(Copies.workers()).isBetween(1L, 7L);
    }
  }

  /** Under -Xcheck:jni the engine takes no critical sections, so this needs a JVM without it. */
  @Test
  void randomRangesArriveOnEightThreadsWithoutJniChecks() {
    ChildJvm.of(WithCriticalSections.class)
        .withoutJniChecks()
        .option("-XX:ActiveProcessorCount=8")
        .run()
        .assertSuccess();
  }

  static final class WithNoWorkers {
    public static void main(String[] args) {
      TestDevice.makeCurrent();
      Copies.earnStaging();
      checkRoundTrip(Element.INT, 1, 2, 5 * MIB);
      assertThat(Copies.workers()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dcu4j.transfer.threads=1", "-XX:ActiveProcessorCount=1"})
  void oneThreadMeansNoWorkers(String option) {
    ChildJvm.of(WithNoWorkers.class).option(option).run().assertSuccess();
  }

  private static void onThreads(int count, IntConsumer task) {
    CompletableFuture.allOf(
            IntStream.range(0, count)
                .mapToObj(
                    index ->
                        CompletableFuture.runAsync(
                            () -> {
                              cuCtxSetCurrent(TestDevice.context());
                              task.accept(index);
                            },
                            run -> new Thread(run).start()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  @Test
  void severalThreadsCopyAtOnce() {
    onThreads(6, seed -> Copies.checkRandomRanges(10 + seed, 10));
  }

  @Test
  void threadsMayFillDifferentBytesOfOneElement() {
    byte[] bytes = randomBytes(8 * 200, 3);
    long[] array = new long[200];
    try (CUdeviceptr device = zeroed(bytes.length)) {
      cuMemcpyHtoD(device, Pointer.to(bytes), bytes.length);
      onThreads(
          4,
          thread -> {
            for (int at = 2 * thread; at < bytes.length; at += 8) {
              cuMemcpyDtoH(Pointer.to(array).withByteOffset(at), device.withByteOffset(at), 2);
            }
          });
    }
    assertSameBytes(bytes, Element.LONG.bytesOf(array), "the array");
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 100 * KIB, 5 * MIB})
  void aDeviceRangeThatIsOneByteShortChangesNothing(int count) {
    byte[] host = randomBytes(count, 4);
    try (CUdeviceptr device = zeroed(count)) {
      CUdeviceptr late = device.withByteOffset(1);
      assertThatThrownBy(() -> cuMemcpyHtoD(late, Pointer.to(host), count))
          .hasMessageContaining("cuMemcpyHtoD");
      assertThatThrownBy(() -> cuMemcpyDtoH(Pointer.to(host), late, count))
          .hasMessageContaining("cuMemcpyDtoH");
      assertSameBytes(new byte[count], contents(device, count), "the device's memory");
    }
    assertSameBytes(randomBytes(count, 4), host, "the array");
  }

  @Test
  void largeDirectBuffersArrive() {
    int count = 9 * MIB + 1;
    byte[] bytes = randomBytes(count, 5);
    ByteBuffer source = ByteBuffer.allocateDirect(count).put(0, bytes);
    ByteBuffer result = ByteBuffer.allocateDirect(count + 2);
    try (CUdeviceptr device = zeroed(count)) {
      cuMemcpyHtoD(device, Pointer.to(source), count);
      assertSameBytes(bytes, contents(device, count), "the device's memory");
      cuMemcpyDtoH(Pointer.to(result).withByteOffset(1), device, count);
    }
    byte[] seen = new byte[count + 1];
    result.get(1, seen);
    assertSameBytes(Arrays.copyOf(bytes, count + 1), seen, "the buffer");
    assertThat(result.get(0)).isZero();
  }
}
