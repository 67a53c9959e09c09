package cu4j.internal.driver;

import static cu4j.internal.driver.KernelLayout.PLAN_OFFSET_SHIFT;
import static cu4j.internal.driver.KernelLayout.TAKES_ADDRESS;
import static cu4j.internal.driver.KernelLayout.TAKES_DOUBLE;
import static cu4j.internal.driver.KernelLayout.TAKES_FLOAT;
import static cu4j.internal.driver.KernelLayout.TAKES_INT;
import static cu4j.internal.driver.KernelLayout.TAKES_LONG;

import cu4j.internal.memory.Handles;
import cu4j.internal.memory.Pointers;
import cu4j.internal.memory.Records;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Objects;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlaunchConfig;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/**
 * One launch's arguments in native memory, laid out as the core's ArgumentBlock. Blocks come from a
 * pool, so their number does not grow with virtual threads. Acquire one for each launch.
 */
public final class ArgumentBlock {
  private static final int FORM = 0;
  private static final int COUNT = 4;
  private static final int HANDLE_COUNT = 8;
  private static final int HANDLES_OFFSET = 12;
  private static final int BUFFER_SIZE = 16;
  private static final int FOREIGN = 24;
  private static final int BASE = 32;
  private static final int VALUES = 40;
  private static final int HANDLE_BYTES = 16;
  private static final int BUFFER_FORM = 1;
  private static final int FOREIGN_FORM = 2;

  /** Where the driver may read more than we know of, it finds zeros. */
  private static final int SPARE_VALUES = 256;

  private static final int SPARE_BYTES = 32 * 1024;

  private static final byte[] ZEROS = new byte[SPARE_BYTES];

  private final int slot;
  private final ByteBuffer memory;
  private final long address;

  // These change only with the kernel, since other threads' blocks may share their cache line.
  private KernelLayout layout;
  private int data;
  private int handles;

  ArgumentBlock(int slot, KernelLayout layout, int leastBytes) {
    this.slot = slot;
    // A power of two, so that kernels of growing sizes replace a block only a few times.
    int bytes = Integer.highestOneBit(2 * Math.max(bytesFor(layout), leastBytes) - 1);
    this.memory = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    this.address = Records.bufferAddress(memory);
    this.layout = layout;
    arrange();
  }

  public static ArgumentBlock acquire(KernelLayout layout) {
    ArgumentBlock block = ArgumentBlocks.take(layout);
    block.memory.putInt(FORM, 0).putInt(HANDLE_COUNT, 0);
    return block;
  }

  /** Arranges the block for a layout, unless it is too small. */
  @SuppressWarnings("ReferenceEquality")
  boolean adopt(KernelLayout wanted) {
    return layout == wanted || rearrange(wanted);
  }

  private boolean rearrange(KernelLayout wanted) {
    if (memory.capacity() < bytesFor(wanted)) {
      return false;
    }
    layout = wanted;
    arrange();
    if (!wanted.isKnown()) {
      for (int at = data; at < handles; at += ZEROS.length) {
        memory.put(at, ZEROS, 0, Math.min(ZEROS.length, handles - at));
      }
    }
    return true;
  }

  private static int valueCount(KernelLayout layout) {
    return layout.count() + (layout.isKnown() ? 0 : SPARE_VALUES);
  }

  private static int dataEnd(KernelLayout layout) {
    return VALUES + Long.BYTES * valueCount(layout) + aligned(layout.bytes());
  }

  private static int handlesStart(KernelLayout layout) {
    return dataEnd(layout) + (layout.isKnown() ? 0 : SPARE_BYTES);
  }

  static int bytesFor(KernelLayout layout) {
    return handlesStart(layout) + HANDLE_BYTES * (layout.bytes() / Long.BYTES + layout.count());
  }

  private void arrange() {
    int values = valueCount(layout);
    data = VALUES + Long.BYTES * values;
    handles = handlesStart(layout);
    memory.putInt(COUNT, values).putInt(HANDLES_OFFSET, handles).putLong(BASE, 0);
    for (int i = 0; i < values; i++) {
      int at = i < layout.count() ? data + layout.offset(i) : dataEnd(layout);
      memory.putLong(VALUES + Long.BYTES * i, at);
    }
  }

  static int aligned(int offset) {
    return (offset + Long.BYTES - 1) & -Long.BYTES;
  }

  private int at(int index, int offset, int size) {
    Objects.checkFromIndexSize(offset, size, layout.size(index));
    return data + layout.offset(index) + offset;
  }

  public void putByte(int index, int offset, byte value) {
    memory.put(at(index, offset, Byte.BYTES), value);
  }

  public void putShort(int index, int offset, short value) {
    memory.putShort(at(index, offset, Short.BYTES), value);
  }

  public void putInt(int index, int offset, int value) {
    memory.putInt(at(index, offset, Integer.BYTES), value);
  }

  public void putLong(int index, int offset, long value) {
    memory.putLong(at(index, offset, Long.BYTES), value);
  }

  public void putFloat(int index, int offset, float value) {
    memory.putFloat(at(index, offset, Float.BYTES), value);
  }

  public void putDouble(int index, int offset, double value) {
    memory.putDouble(at(index, offset, Double.BYTES), value);
  }

  /** Puts an address, which the launch checks to be alive. */
  public void putPointer(int index, int offset, @Nullable NativePointerObject value) {
    long target = Pointers.nativeAddress(value, layout.name(), "an argument");
    int at = at(index, offset, Long.BYTES);
    int count = putAddress(at, index, target, Handles.record(value), memory.getInt(HANDLE_COUNT));
    memory.putInt(HANDLE_COUNT, count);
  }

  /** Gives the new count of handles. */
  private int putAddress(int at, int index, long target, long record, int count) {
    memory.putLong(at, target);
    if (record == 0) {
      return count;
    }
    int entry = handles + HANDLE_BYTES * count;
    memory.putLong(entry, record).putLong(entry + Long.BYTES, (long) index << Integer.SIZE | at);
    return count + 1;
  }

  /**
   * The short way for what nearly every launch passes: a native address or a number of the right
   * size, at the start of its array. Stops at any other argument, and gives its index.
   */
  int putUsual(@Nullable NativePointerObject[] arguments) {
    int index = 0;
    int count = 0;
    int[] plan = layout.plan();
    for (; index < plan.length; index++) {
      if (!(arguments[index] instanceof Pointer source) || !Pointers.isAtStartInJava(source)) {
        break;
      }
      int step = plan[index];
      int at = data + (step >>> PLAN_OFFSET_SHIFT);
      Buffer numbers = Pointers.buffer(source);
      if (numbers != null) {
        if (!putNumber(at, step, numbers)) {
          break;
        }
        continue;
      }
      @Nullable NativePointerObject[] table = Pointers.table(source);
      if ((step & TAKES_ADDRESS) == 0
          || table == null
          || table.length == 0
          || !(table[0] instanceof Pointer target)
          || Handles.address(target) == 0) {
        break;
      }
      count = putAddress(at, index, Pointers.address(target), Handles.record(target), count);
    }
    memory.putInt(HANDLE_COUNT, count);
    return index;
  }

  private boolean putNumber(int at, int step, Buffer source) {
    if (source.capacity() == 0) {
      return false;
    } else if ((step & TAKES_INT) != 0 && source instanceof IntBuffer ints && ints.hasArray()) {
      memory.putInt(at, ints.array()[0]);
    } else if ((step & TAKES_FLOAT) != 0
        && source instanceof FloatBuffer floats
        && floats.hasArray()) {
      memory.putFloat(at, floats.array()[0]);
    } else if ((step & TAKES_LONG) != 0 && source instanceof LongBuffer longs && longs.hasArray()) {
      memory.putLong(at, longs.array()[0]);
    } else if ((step & TAKES_DOUBLE) != 0
        && source instanceof DoubleBuffer reals
        && reals.hasArray()) {
      memory.putDouble(at, reals.array()[0]);
    } else {
      return false;
    }
    return true;
  }

  void putBytes(int index, ByteBuffer source, int from, int size) {
    memory.put(at(index, 0, size), source, from, size);
  }

  /** Makes the one argument stand for all of them, as a launch's {@code extra} does. */
  void useAsBuffer() {
    memory.putInt(FORM, BUFFER_FORM).putLong(BUFFER_SIZE, layout.size(0));
  }

  void useForeign(long kernelParams) {
    memory.putInt(FORM, FOREIGN_FORM).putLong(FOREIGN, kernelParams);
  }

  byte[] toArray() {
    byte[] bytes = new byte[handles + HANDLE_BYTES * memory.getInt(HANDLE_COUNT)];
    memory.get(0, bytes);
    return bytes;
  }

  /** Tells whether none of the addresses is known to have been freed. */
  public boolean isLive() {
    int count = memory.getInt(HANDLE_COUNT);
    try {
      return count == 0 || Records.areLive(address + handles, count, HANDLE_BYTES);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  /** Writes a block that can be launched from there, and gives its size. */
  int copyTo(ByteBuffer target, int at) {
    int bytes = handles + HANDLE_BYTES * memory.getInt(HANDLE_COUNT);
    target.put(at, memory, 0, bytes);
    return bytes;
  }

  public long address() {
    return address;
  }

  /** Launches, once, and gives the code. */
  public int launch(
      CUfunction function,
      int gridX,
      int gridY,
      int gridZ,
      int blockX,
      int blockY,
      int blockZ,
      int sharedBytes,
      @Nullable CUstream stream) {
    return Driver.cuLaunchKernel(
        function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, address);
  }

  /** Launches, once, and gives the code. */
  public int launchEx(CUlaunchConfig config, CUfunction function) {
    return Driver.cuLaunchKernelEx(config, function, address);
  }

  @SuppressWarnings("ReachabilityFenceUsage") // Callers have this in a finally block.
  public void release() {
    ArgumentBlocks.giveBack(this, slot);
    Reference.reachabilityFence(this);
  }
}
