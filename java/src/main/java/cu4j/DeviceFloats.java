package cu4j;

import static java.util.Objects.requireNonNull;

import cu4j.internal.Driver;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.function.Consumer;
import jcuda.driver.CUstream;

/** Floats for kernels. */
public final class DeviceFloats extends DeviceBuffer<float[]> {
  DeviceFloats(Region region, boolean owner) {
    super(region, Float.BYTES, owner);
  }

  @Override
  public DeviceFloats slice(long start, long length) {
    return new DeviceFloats(sliceRegion(start, length), false);
  }

  /**
   * Queues the setting of every element.
   *
   * @param value what each becomes
   */
  public void fill(float value) {
    fillWithBits(Float.floatToRawIntBits(value));
  }

  /**
   * Waits for the work on this buffer, then lets the host read and write it: in place for pinned
   * and managed memory, and else through a copy.
   *
   * @param action gets the elements, and must not keep them after it returns
   */
  public void onHost(Consumer<FloatBuffer> action) {
    requireNonNull(action, "action");
    region.onHost(bytes -> action.accept(bytes.asFloatBuffer()));
  }

  @Override
  float[] newArray(int length) {
    return new float[length];
  }

  @Override
  int upload(float[] source, int offset, int length, CUstream stream) {
    return Driver.cuMemcpyHtoDAsync(region.pointer(), source, offset, length, stream);
  }

  @Override
  int download(float[] target, int offset, int length, CUstream stream) {
    return Driver.cuMemcpyDtoHAsync(target, offset, length, region.pointer(), stream);
  }

  @Override
  void put(ByteBuffer target, float[] source, int offset, int length) {
    target.asFloatBuffer().put(source, offset, length);
  }

  @Override
  void get(ByteBuffer source, float[] target, int offset, int length) {
    source.asFloatBuffer().get(target, offset, length);
  }
}
