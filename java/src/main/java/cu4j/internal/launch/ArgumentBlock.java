package cu4j.internal.launch;

import cu4j.internal.Core;
import cu4j.internal.Driver;
import cu4j.internal.Handles;
import cu4j.internal.Pointers;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import jcuda.NativePointerObject;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlaunchConfig;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/**
 * One launch's arguments in native memory, laid out as the core's ArgumentBlock. Blocks come from a
 * fixed pool, so their number does not grow with virtual threads. Acquire one for each launch.
 */
public final class ArgumentBlock {
  private static final int FORM = 0;
  private static final int COUNT = 4;
  private static final int HANDLE_COUNT = 8;
  private static final int HANDLES_OFFSET = 12;
  private static final int BUFFER_SIZE = 16;
  private static final int FOREIGN = 24;
  private static final int VALUES = 32;
  private static final int HANDLE_BYTES = 24;
  private static final int BUFFER_FORM = 1;
  private static final int FOREIGN_FORM = 2;

  /** Where the driver may read more than we know of, it finds zeros. */
  private static final int SPARE_VALUES = 256;

  private static final int SPARE_BYTES = 32 * 1024;

  private static final int SLOTS = 64;
  private static final int INTS_APART = 32;
  private static final AtomicIntegerArray busy = new AtomicIntegerArray(SLOTS * INTS_APART);
  private static final @Nullable ArgumentBlock[] pool = new ArgumentBlock[SLOTS];

  private final int slot;
  private final ByteBuffer memory;
  private final long address;
  private KernelLayout layout;

  private ArgumentBlock(int slot, int bytes, KernelLayout layout) {
    this.slot = slot;
    this.memory = ByteBuffer.allocateDirect(Math.max(bytes, 4096)).order(ByteOrder.nativeOrder());
    this.address = Core.bufferAddress(memory);
    this.layout = layout;
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  public static ArgumentBlock acquire(KernelLayout layout) {
    int values = layout.count() + (layout.isKnown() ? 0 : SPARE_VALUES);
    int data = VALUES + Long.BYTES * values;
    int end = data + aligned(layout.bytes());
    int handles = end + (layout.isKnown() ? 0 : SPARE_BYTES);
    int bytes = handles + HANDLE_BYTES * (layout.bytes() / Long.BYTES + layout.count());
    ArgumentBlock block =
        layout.isKnown()
            ? take((int) Thread.currentThread().getId(), bytes, layout)
            : new ArgumentBlock(-1, bytes, layout);
    ByteBuffer memory = block.memory;
    memory
        .putInt(FORM, 0)
        .putInt(COUNT, values)
        .putInt(HANDLE_COUNT, 0)
        .putInt(HANDLES_OFFSET, handles);
    for (int i = 0; i < values; i++) {
      memory.putLong(VALUES + Long.BYTES * i, i < layout.count() ? data + layout.offset(i) : end);
    }
    return block;
  }

  @SuppressWarnings("ReferenceEquality")
  private static ArgumentBlock take(int first, int bytes, KernelLayout layout) {
    for (int probe = 0; probe < SLOTS; probe++) {
      int slot = (first + probe) & (SLOTS - 1);
      if (busy.compareAndSet(slot * INTS_APART, 0, 1)) {
        ArgumentBlock block = pool[slot];
        if (block == null || block.memory.capacity() < bytes) {
          block = new ArgumentBlock(slot, bytes, layout);
          pool[slot] = block;
        } else if (block.layout != layout) {
          // Storing a reference marks a card that other threads' blocks may share.
          block.layout = layout;
        }
        return block;
      }
    }
    return new ArgumentBlock(-1, bytes, layout);
  }

  static int aligned(int offset) {
    return (offset + Long.BYTES - 1) & -Long.BYTES;
  }

  private int at(int index, int offset, int size) {
    Objects.checkFromIndexSize(offset, size, layout.size(index));
    return memory.getInt(VALUES + Long.BYTES * index) + offset;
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
    putLong(index, offset, target);
    long record = Handles.record(value);
    if (record != 0) {
      int count = memory.getInt(HANDLE_COUNT);
      int entry = memory.getInt(HANDLES_OFFSET) + HANDLE_BYTES * count;
      memory.putLong(entry, target).putLong(entry + 8, record).putLong(entry + 16, index);
      memory.putInt(HANDLE_COUNT, count + 1);
    }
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
    byte[] bytes =
        new byte[memory.getInt(HANDLES_OFFSET) + HANDLE_BYTES * memory.getInt(HANDLE_COUNT)];
    memory.get(0, bytes);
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

  public void release() {
    if (slot >= 0) {
      busy.setRelease(slot * INTS_APART, 0);
    }
    Reference.reachabilityFence(this);
  }
}
