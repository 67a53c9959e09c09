package cu4j.internal.memory;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What the native library knows about handles and native memory. It binds these as it loads. */
public final class Records {
  private Records() {}

  /** Also of a dead record, until that is reused. */
  static native long addressOf(long record);

  /** Asks of the records in native memory that are {@code stride} bytes apart. */
  public static native boolean areLive(long first, int count, int stride);

  /** The live record at an address, or 0. */
  static native long find(long address);

  static native @Nullable String describe(long record, long[] facts);

  public static native long bufferAddress(Buffer direct);

  /** A view that nothing checks. */
  static native ByteBuffer view(long address, int bytes);
}
