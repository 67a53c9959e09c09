package cu4j.tests.transfer;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD8;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** What the transfer tests share. */
final class Copies {
  static final int KIB = 1 << 10;
  static final int MIB = 1 << 20;

  private Copies() {}

  static byte[] randomBytes(int count, long seed) {
    byte[] bytes = new byte[count];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static CUdeviceptr zeroed(long bytes) {
    var device = new CUdeviceptr();
    cuMemAlloc(device, bytes);
    cuMemsetD8(device, (byte) 0, bytes);
    cuStreamSynchronize(null);
    return device;
  }

  /** Reads through pinned memory, which the transfer engine has no part in. */
  static byte[] contents(CUdeviceptr device, int count) {
    var pinned = new Pointer();
    cuMemAllocHost(pinned, count);
    cuMemcpyDtoH(pinned, device, count);
    byte[] bytes = new byte[count];
    pinned.getByteBuffer(0, count).get(bytes);
    cuMemFreeHost(pinned);
    return bytes;
  }

  /** Staging is pinned only once enough has been copied, and tests of it must be past that. */
  static void earnStaging() {
    byte[] bytes = new byte[8 * MIB];
    try (CUdeviceptr device = zeroed(bytes.length)) {
      for (int i = 0; i < 4; i++) {
        cuMemcpyHtoD(device, Pointer.to(bytes), bytes.length);
      }
    }
  }

  static void assertSameBytes(byte[] expected, byte[] actual, String what) {
    assertEquals(-1, Arrays.mismatch(expected, actual), "The first wrong byte of " + what);
  }

  /** Copies a range up and another down, and checks every byte in and around them. */
  static void checkRoundTrip(Element element, int from, int to, int count) {
    String what = count + " bytes of " + element + " from " + from + " to " + to;
    int length = (Math.max(from, to) + count + 16) / 8 * 8;
    byte[] source = randomBytes(length, count);
    byte[] expected = randomBytes(length, ~count);
    Object result = element.arrayOf(expected);
    byte[] onDevice = new byte[count + 4];
    System.arraycopy(source, from, onDevice, 3, count);
    System.arraycopy(source, from, expected, to, count);

    try (CUdeviceptr device = zeroed(onDevice.length)) {
      Pointer host = element.pointerTo(element.arrayOf(source));
      cuMemcpyHtoD(device.withByteOffset(3), host.withByteOffset(from), count);
      assertSameBytes(onDevice, contents(device, onDevice.length), what + ", on the device");
      cuMemcpyDtoH(element.pointerTo(result).withByteOffset(to), device.withByteOffset(3), count);
    }
    assertSameBytes(expected, element.bytesOf(result), what + ", in the array");
  }

  /** Sizes are spread evenly over the powers of two. */
  static void checkRandomRanges(long seed, int ranges) {
    var random = new Random(seed);
    for (int i = 0; i < ranges; i++) {
      Element element = List.of(Element.values()).get(i % Element.values().length);
      int count = (int) Math.pow(2, random.nextDouble(22.5));
      checkRoundTrip(element, random.nextInt(100), random.nextInt(100), count);
    }
  }

  static long workers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("cu4j-transfer"))
        .peek(thread -> assertEquals(true, thread.isDaemon()))
        .count();
  }
}
