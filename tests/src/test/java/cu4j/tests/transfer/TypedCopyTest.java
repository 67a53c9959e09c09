package cu4j.tests.transfer;

import static cu4j.tests.transfer.Copies.assertSameBytes;
import static cu4j.tests.transfer.Copies.contents;
import static cu4j.tests.transfer.Copies.randomBytes;
import static cu4j.tests.transfer.Copies.zeroed;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.OnDevice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The overloads that take an array, and count in its elements. */
@OnDevice
class TypedCopyTest {
  private static final int LENGTH = 64;
  private static final boolean[] SYNC_AND_ASYNC = {false, true};

  private static void call(String name, boolean async, Object... values) throws Throwable {
    var arguments = new ArrayList<>(List.of(values));
    if (async) {
      arguments.add(new CUstream());
    }
    List<Class<?>> types = arguments.stream().<Class<?>>map(Object::getClass).toList();
    MethodHandles.lookup()
        .findStatic(
            JCudaDriver.class,
            async ? name + "Async" : name,
            MethodType.methodType(int.class, types).unwrap())
        .invokeWithArguments(arguments);
  }

  @ParameterizedTest
  @EnumSource
  void offsetAndLengthCountElements(Element element) throws Throwable {
    int size = element.size;
    byte[] source = randomBytes(LENGTH * size, 1);
    for (boolean async : SYNC_AND_ASYNC) {
      byte[] expected = randomBytes(LENGTH * size, 2);
      Object result = element.arrayOf(expected);
      System.arraycopy(source, 3 * size, expected, 7 * size, 50 * size);
      try (CUdeviceptr device = zeroed(source.length)) {
        call("cuMemcpyHtoD", async, device, element.arrayOf(source), 3, 50);
        byte[] sent = Arrays.copyOfRange(source, 3 * size, 53 * size);
        assertSameBytes(
            Arrays.copyOf(sent, source.length), contents(device, source.length), "the device");
        call("cuMemcpyDtoH", async, result, 7, 50, device);
      }
      assertSameBytes(expected, element.bytesOf(result), "the array");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRangeOutsideTheArrayIsRefused(Element element) {
    byte[] bytes = randomBytes(LENGTH * element.size, 1);
    Object array = element.arrayOf(bytes);
    int[][] ranges = {{-1, 1}, {0, -1}, {1, LENGTH}, {LENGTH + 1, 0}, {Integer.MAX_VALUE, 2}};
    try (CUdeviceptr device = zeroed(2L * bytes.length)) {
      for (boolean async : SYNC_AND_ASYNC) {
        for (int[] range : ranges) {
          assertThatThrownBy(() -> call("cuMemcpyHtoD", async, device, array, range[0], range[1]))
              .isInstanceOfAny(IllegalArgumentException.class, IndexOutOfBoundsException.class)
              .hasMessageContaining("cuMemcpyHtoD");
          assertThatThrownBy(() -> call("cuMemcpyDtoH", async, array, range[0], range[1], device))
              .isInstanceOfAny(IllegalArgumentException.class, IndexOutOfBoundsException.class)
              .hasMessageContaining("cuMemcpyDtoH");
        }
      }
      assertSameBytes(new byte[bytes.length], contents(device, bytes.length), "the device");
    }
    assertSameBytes(bytes, element.bytesOf(array), "the array");
  }

  @Test
  void booleansAreBytesOfZeroOrOne() {
    try (CUdeviceptr device = zeroed(4)) {
      cuMemcpyHtoD(device, new boolean[] {false, true, false, true}, 1, 3);
      assertThat(contents(device, 4)).containsExactly(1, 0, 1, 0);

      boolean[] result = new boolean[4];
      cuMemcpyHtoD(device, new byte[] {2, 0, -128}, 0, 3);
      cuMemcpyDtoH(result, 1, 3, device);
      assertThat(Arrays.equals(result, new boolean[] {false, true, false, true})).isTrue();
    }
  }
}
