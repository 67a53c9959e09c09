package cu4j;

import static java.util.Objects.requireNonNull;

import cu4j.internal.Driver;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.function.Consumer;
import jcuda.driver.CUstream;

/** Doubles for kernels. */
public final class DeviceDoubles extends DeviceBuffer<double[]> {
  DeviceDoubles(Region region, boolean owner) {
    super(region, Double.BYTES, owner);
  }

  @Override
  public DeviceDoubles slice(long start, long length) {
    return new DeviceDoubles(sliceRegion(start, length), false);
  }

  /**
   * Queues the setting of every element.
   *
   * @param value what each becomes
   */
  public void fill(double value) {
    fillWithBits(Double.doubleToRawLongBits(value));
  }

  /**
   * Waits for the work on this buffer, then lets the host read and write it: in place for pinned
   * and managed memory, and else through a copy.
   *
   * @param action gets the elements, and must not keep them after it returns
   */
  public void onHost(Consumer<DoubleBuffer> action) {
    requireNonNull(action, "action");
    region.onHost(bytes -> action.accept(bytes.asDoubleBuffer()));
  }

  @Override
  double[] newArray(int length) {
    return new double[length];
  }

  @Override
  int upload(double[] source, int offset, int length, CUstream stream) {
    return Driver.cuMemcpyHtoDAsync(region.pointer(), source, offset, length, stream);
  }

  @Override
  int download(double[] target, int offset, int length, CUstream stream) {
    return Driver.cuMemcpyDtoHAsync(target, offset, length, region.pointer(), stream);
  }

  @Override
  void put(ByteBuffer target, double[] source, int offset, int length) {
    target.asDoubleBuffer().put(source, offset, length);
  }

  @Override
  void get(ByteBuffer source, double[] target, int offset, int length) {
    source.asDoubleBuffer().get(target, offset, length);
  }
}
