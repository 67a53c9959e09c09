package cu4j.internal.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import cu4j.internal.error.Failures;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;

/** The methods that any library's calls use; java.c lists them. Text travels as UTF-8 bytes. */
public final class Upcalls {
  private Upcalls() {}

  static void failed(
      int code,
      byte[] name,
      byte[] function,
      byte @Nullable [] subject,
      byte @Nullable [] explanation) {
    Failures.hold(
        new Failures.Failure(
            decode(function), decode(subject), code, decode(name), decode(explanation)));
  }

  public static byte[] encode(String text) {
    return text.getBytes(UTF_8);
  }

  public static String decode(byte @Nullable [] bytes) {
    return bytes == null ? "" : new String(bytes, UTF_8);
  }

  static @Nullable Object storage(Pointer pointer) {
    return Pointers.storage(pointer);
  }

  static long shape(Pointer pointer) {
    return Pointers.shape(pointer);
  }

  static long address(Pointer pointer) {
    return Pointers.address(pointer);
  }

  static long nativeAddress(Pointer pointer, byte[] function, byte[] parameter) {
    return Pointers.nativeAddress(pointer, decode(function), decode(parameter));
  }

  static long[] readTable(Object table, byte[] function, byte[] parameter) {
    return Pointers.readTable((NativePointerObject[]) table, decode(function), decode(parameter));
  }

  static void writeTable(Object table, long[] addresses) {
    Pointers.writeTable((NativePointerObject[]) table, addresses);
  }

  static long keep(Object value, @Nullable Object payload) {
    return Kept.add(value, payload);
  }

  static void keepWith(long id, long owner, int how) {
    Kept.tie(id, owner, how);
  }

  static @Nullable Object kept(long id, boolean payload) {
    Kept.Entry entry = Kept.get(id);
    if (entry == null) {
      return null;
    }
    return payload ? entry.payload() : entry.value();
  }

  static long share(long id) {
    return Kept.share(id);
  }

  static void releaseOwner(long owner) {
    Kept.releaseOwner(owner);
  }

  /** Gives a long, as all that a library's own threads call does. */
  static long release(long id) {
    Kept.release(id);
    return 0;
  }
}
