package cu4j.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The hand-written native methods. The library binds them as it loads. */
public final class Core {
  private Core() {}

  /** Opens one of CUDA's libraries, and gives null or the reason why not. */
  static @Nullable String openLibrary(int library, String path) {
    return text(open(library, path.getBytes(UTF_8)));
  }

  /** Loads a library that another will look for by name, and gives null or the reason why not. */
  static @Nullable String preload(String path) {
    return openLibrary(-1, path);
  }

  /** Gives the text that the library's functions will fail with. */
  static void setMissing(int library, String reason) {
    setMissing(library, reason.getBytes(UTF_8));
  }

  static @Nullable String text(byte @Nullable [] utf8) {
    return utf8 == null ? null : new String(utf8, UTF_8);
  }

  private static native byte @Nullable [] open(int library, byte[] path);

  private static native void setMissing(int library, byte[] reason);

  static native void bind(Class<?> functions, int library);

  static native void configure(int copyThreads, boolean synchronous);

  static native void configureSimulator(int devices);

  static native byte @Nullable [] nvrtcError(int result);

  /** The record of the thread's context; 0 for none or a foreign one. */
  static native long currentContext();

  /** The record of new memory from the stream's pool; 0 where cuMemAllocAsync must be called. */
  static native long allocateFromPool(long bytes, long stream, long streamRecord);

  /** 0 for a dead record. */
  static native long addressOf(long record);

  /** The live record at an address, or 0. */
  static native long find(long address);

  static native @Nullable String describe(long record, long[] facts);

  public static native long bufferAddress(Buffer direct);

  /** A view that nothing checks. */
  static native ByteBuffer view(long address, int bytes);

  /** The name, then the parameters or null; null itself for a kernel that cannot be used. */
  public static native byte @Nullable [] @Nullable [] describeKernel(
      long address, long record, boolean isKernel);
}
