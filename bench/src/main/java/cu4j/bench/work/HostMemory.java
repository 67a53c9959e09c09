package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuMemAllocHost;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import jcuda.Pointer;

/** Random floats on the host. Marks spread through them show whether a copy arrived. */
record HostMemory(Pointer pointer, FloatBuffer values) {
  static final int STAMP_SPACING = 4096;

  enum Kind {
    HEAP,
    DIRECT,
    PINNED
  }

  // Kept between trials, since touching or pinning memory takes longer than they do.
  private static final Map<Kind, HostMemory> kept = new HashMap<>();

  /** Part number {@code index} of {@code parts} equal ones. */
  static synchronized HostMemory part(Kind kind, long bytes, int index, int parts) {
    int count = Math.toIntExact(bytes / Float.BYTES);
    HostMemory all = kept.get(kind);
    if (all == null || all.values.capacity() < count * parts) {
      all = allocate(kind, count * parts);
      kept.put(kind, all);
    }
    return new HostMemory(
        all.pointer.withByteOffset(bytes * index), all.values.slice(count * index, count));
  }

  private static HostMemory allocate(Kind kind, int count) {
    if (kind == Kind.HEAP) {
      float[] array = random(count);
      return new HostMemory(Pointer.to(array), FloatBuffer.wrap(array));
    }
    int bytes = count * Float.BYTES;
    var pointer = new Pointer();
    ByteBuffer buffer;
    if (kind == Kind.PINNED) {
      cuMemAllocHost(pointer, bytes);
      buffer = Objects.requireNonNull(pointer.getByteBuffer(0, bytes));
    } else {
      buffer = ByteBuffer.allocateDirect(bytes);
      pointer = Pointer.to(buffer);
    }
    FloatBuffer values = buffer.order(ByteOrder.nativeOrder()).asFloatBuffer();
    return new HostMemory(pointer, values.put(0, random(count)));
  }

  private static float[] random(int count) {
    float[] values = new float[count];
    int state = 1;
    for (int i = 0; i < count; i++) {
      state = state * 1664525 + 1013904223;
      values[i] = (float) (state >>> 10);
    }
    return values;
  }

  void stamp(int stamp) {
    for (int i = values.capacity() - 1; i >= 0; i -= STAMP_SPACING) {
      values.put(i, mark(stamp, i));
    }
  }

  void checkStamps(int stamp) {
    for (int i = values.capacity() - 1; i >= 0; i -= STAMP_SPACING) {
      if (values.get(i) != mark(stamp, i)) {
        throw new IllegalStateException("Element " + i + " did not arrive");
      }
    }
  }

  private static float mark(int stamp, int index) {
    int mark = stamp + index / STAMP_SPACING;
    return (float) mark;
  }
}
