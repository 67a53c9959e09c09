package cu4j;

import static java.util.Objects.requireNonNull;

import cu4j.internal.Driver;
import java.nio.ByteBuffer;
import java.nio.ShortBuffer;
import java.util.function.Consumer;
import jcuda.driver.CUstream;

/** 16-bit integers for kernels, or the bits of half-precision numbers. */
public final class DeviceShorts extends DeviceBuffer<short[]> {
  DeviceShorts(Region region, boolean owner) {
    super(region, Short.BYTES, owner);
  }

  @Override
  public DeviceShorts slice(long start, long length) {
    return new DeviceShorts(sliceRegion(start, length), false);
  }

  /**
   * Queues the setting of every element.
   *
   * @param value what each becomes
   */
  public void fill(short value) {
    fillWithBits(value);
  }

  /**
   * Waits for the work on this buffer, then lets the host read and write it: in place for pinned
   * and managed memory, and else through a copy.
   *
   * @param action gets the elements, and must not keep them after it returns
   */
  public void onHost(Consumer<ShortBuffer> action) {
    requireNonNull(action, "action");
    region.onHost(bytes -> action.accept(bytes.asShortBuffer()));
  }

  @Override
  short[] newArray(int length) {
    return new short[length];
  }

  @Override
  int upload(short[] source, int offset, int length, CUstream stream) {
    return Driver.cuMemcpyHtoDAsync(region.pointer(), source, offset, length, stream);
  }

  @Override
  int download(short[] target, int offset, int length, CUstream stream) {
    return Driver.cuMemcpyDtoHAsync(target, offset, length, region.pointer(), stream);
  }

  @Override
  void put(ByteBuffer target, short[] source, int offset, int length) {
    target.asShortBuffer().put(source, offset, length);
  }

  @Override
  void get(ByteBuffer source, short[] target, int offset, int length) {
    source.asShortBuffer().get(target, offset, length);
  }
}
