package cu4j.internal.cublas;

import cu4j.internal.Pointers;
import java.nio.Buffer;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;

/** Reads a Pointer that must be to memory of the device's. */
public final class Operands {
  private Operands() {}

  /** Gives 0 for null, and throws for a Java array or a direct buffer. */
  public static long address(@Nullable Pointer pointer, String function, String name) {
    if (pointer != null && Pointers.storage(pointer) instanceof Buffer) {
      throw new IllegalArgumentException(
          function
              + ": "
              + name
              + " is a direct buffer, and the call needs a device address. Use cudaMalloc or, for a"
              + " registered buffer, cuMemHostGetDevicePointer.");
    }
    return Pointers.nativeAddress(pointer, function, name);
  }
}
