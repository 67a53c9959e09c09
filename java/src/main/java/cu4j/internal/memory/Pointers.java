package cu4j.internal.memory;

import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;

/** Takes a Pointer apart, as it is at this moment. Its native address comes before all else. */
public final class Pointers {
  private static final VarHandle OFFSET = Handles.field(Pointer.class, "byteOffset", long.class);
  private static final VarHandle BUFFER = Handles.field(Pointer.class, "buffer", Buffer.class);
  private static final VarHandle TABLE =
      Handles.field(Pointer.class, "pointers", NativePointerObject[].class);

  // The core's HostSort and read-only flag, above its ElementType.
  private static final int DIRECT = 1 << 4;
  private static final int HEAP = 2 << 4;
  private static final int LIST = 3 << 4;
  private static final int READ_ONLY = 1 << 6;
  private static final int VALUE_BYTES_SHIFT = 8;
  private static final int[] ELEMENT_SIZES = {1, 2, 2, 4, 8, 4, 8};

  private Pointers() {}

  /** The native address, or the offset in the Java storage; 0 for null. */
  public static long address(@Nullable Pointer pointer) {
    return pointer == null ? 0 : Handles.address(pointer) + (long) OFFSET.get(pointer);
  }

  /** The array, the direct buffer or the list of pointers; null for native memory. */
  public static @Nullable Object storage(Pointer pointer) {
    if (Handles.address(pointer) != 0) {
      return null;
    }
    Buffer buffer = buffer(pointer);
    if (buffer == null) {
      return table(pointer);
    }
    return buffer.isDirect() ? buffer : buffer.array();
  }

  /** What sort of thing {@link #storage} is, for the core. */
  public static int shape(Pointer pointer) {
    if (Handles.address(pointer) != 0) {
      return 0;
    }
    Buffer buffer = buffer(pointer);
    if (buffer == null) {
      return table(pointer) == null ? 0 : LIST;
    }
    return elementType(buffer)
        | (buffer.isDirect() ? DIRECT : HEAP)
        | (buffer.isReadOnly() ? READ_ONLY : 0);
  }

  /** The {@link #shape}, and how many bytes of a value {@link #scalarRecord} gives. */
  public static int scalarShape(Pointer pointer) {
    return shape(pointer) | valueBytes(pointer) << VALUE_BYTES_SHIFT;
  }

  /**
   * The record of native memory. An array has none, so the float or double that the pointer is at
   * takes its place, which spares the core two calls into the JVM.
   */
  public static long scalarRecord(@Nullable Pointer pointer) {
    if (pointer == null || valueBytes(pointer) == 0) {
      return Handles.record(pointer);
    }
    Object array = storage(pointer);
    long offset = address(pointer);
    if (array instanceof double[] doubles) {
      return Double.doubleToRawLongBits(doubles[(int) (offset / Double.BYTES)]);
    }
    return array instanceof float[] floats
        ? Float.floatToRawIntBits(floats[(int) (offset / Float.BYTES)])
        : 0;
  }

  private static int valueBytes(Pointer pointer) {
    Object array = storage(pointer);
    if (array instanceof float[] floats) {
      return elementAt(address(pointer), Float.BYTES, floats.length);
    }
    return array instanceof double[] doubles
        ? elementAt(address(pointer), Double.BYTES, doubles.length)
        : 0;
  }

  private static int elementAt(long offset, int size, int length) {
    return offset >= 0 && offset % size == 0 && offset / size < length ? size : 0;
  }

  /** Whether it has neither a native address nor an offset. */
  public static boolean isAtStartInJava(Pointer pointer) {
    return (Handles.address(pointer) | (long) OFFSET.get(pointer)) == 0;
  }

  public static @Nullable Buffer buffer(Pointer pointer) {
    return (Buffer) BUFFER.get(pointer);
  }

  public static @Nullable NativePointerObject @Nullable [] table(Pointer pointer) {
    return (NativePointerObject[]) TABLE.get(pointer);
  }

  public static int elementSize(Buffer buffer) {
    return ELEMENT_SIZES[elementType(buffer)];
  }

  private static int elementType(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return 0;
    } else if (buffer instanceof ShortBuffer) {
      return 1;
    } else if (buffer instanceof CharBuffer) {
      return 2;
    } else if (buffer instanceof IntBuffer) {
      return 3;
    } else if (buffer instanceof LongBuffer) {
      return 4;
    } else if (buffer instanceof FloatBuffer) {
      return 5;
    } else if (buffer instanceof DoubleBuffer) {
      return 6;
    }
    throw new IllegalArgumentException("Not a buffer of primitives: " + buffer);
  }

  /** Whether it points into the Java heap, and so has no address that CUDA could keep. */
  public static boolean isOnHeap(@Nullable NativePointerObject object) {
    Object storage = object instanceof Pointer pointer ? storage(pointer) : null;
    return storage != null && !(storage instanceof Buffer);
  }

  /** The address of a handle, of native memory or in a direct buffer; 0 for null. */
  public static long nativeAddress(
      @Nullable NativePointerObject object, String function, String parameter) {
    if (!(object instanceof Pointer pointer)) {
      return Handles.address(object);
    }
    Object storage = storage(pointer);
    if (storage == null) {
      return address(pointer);
    } else if (storage instanceof Buffer direct) {
      return Records.bufferAddress(direct) + address(pointer);
    }
    throw new IllegalArgumentException(function + ": " + parameter + heapRemedy());
  }

  /** The address of an operand; 0 for null. Throws for a Java array or a direct buffer. */
  public static long deviceAddress(@Nullable Pointer pointer, String function, String name) {
    if (pointer != null && storage(pointer) instanceof Buffer) {
      throw new IllegalArgumentException(
          function
              + ": "
              + name
              + " is a direct buffer, and the call needs a device address. Use cudaMalloc or, for a"
              + " registered buffer, cuMemHostGetDevicePointer.");
    }
    return nativeAddress(pointer, function, name);
  }

  public static String heapRemedy() {
    return " points into the Java heap, and CUDA needs an address that stays. Use device memory"
        + " from cuMemAlloc, or host memory from cuMemAllocHost or cuMemAllocManaged.";
  }

  static long[] readTable(
      @Nullable NativePointerObject[] table, String function, String parameter) {
    long[] addresses = new long[table.length];
    String element = "an element of " + parameter;
    for (int i = 0; i < table.length; i++) {
      addresses[i] = nativeAddress(table[i], function, element);
    }
    return addresses;
  }

  static void writeTable(@Nullable NativePointerObject[] table, long[] addresses) {
    for (int i = 0; i < table.length; i++) {
      NativePointerObject element = table[i];
      if (nativeAddress(element, "", "") != addresses[i]) {
        table[i] = Handles.wrap(element == null ? newElement(table) : element, addresses[i]);
      }
    }
  }

  private static NativePointerObject newElement(@Nullable NativePointerObject[] table) {
    Class<?> type = table.getClass().getComponentType();
    try {
      return type.isAssignableFrom(Pointer.class)
          ? new Pointer()
          : (NativePointerObject) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException unavailable) {
      throw new IllegalArgumentException(
          "The list has a null element, and " + type.getName() + " has no public constructor",
          unavailable);
    }
  }

  static void clearTarget(Pointer pointer) {
    OFFSET.set(pointer, 0L);
    BUFFER.set(pointer, (Buffer) null);
    TABLE.set(pointer, (NativePointerObject[]) null);
  }

  static void copyTarget(Pointer from, Pointer to) {
    OFFSET.set(to, (long) OFFSET.get(from));
    BUFFER.set(to, buffer(from));
    TABLE.set(to, table(from));
  }
}
