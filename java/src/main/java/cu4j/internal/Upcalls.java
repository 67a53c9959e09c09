package cu4j.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import cu4j.internal.launch.KernelArguments;
import java.io.File;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUasyncCallbackHandle;
import jcuda.driver.CUasyncNotificationInfo;
import jcuda.driver.CUoccupancyB2DSize;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/** Every method that the core calls; its java.c lists them. Text travels as UTF-8 bytes. */
final class Upcalls {
  private Upcalls() {}

  static void failed(
      int library,
      int code,
      byte[] function,
      byte @Nullable [] subject,
      byte @Nullable [] explanation) {
    Failures.record(library, code, decode(function), decode(subject), decode(explanation));
  }

  static byte[] encode(String text) {
    return text.getBytes(UTF_8);
  }

  static String decode(byte @Nullable [] bytes) {
    return bytes == null ? "" : new String(bytes, UTF_8);
  }

  static byte[] noContext(byte[] fact) {
    Thread thread = Thread.currentThread();
    if (thread.getClass().getName().endsWith("VirtualThread")) {
      return encode(
          "The virtual thread "
              + thread
              + decode(fact)
              + "\n"
              + "A context belongs to an OS thread, which a virtual thread changes. Use cu4j.Gpu,"
              + " or a\n"
              + "platform thread that has called cuCtxSetCurrent.");
    }
    return encode(
        "The thread \""
            + thread.getName()
            + "\""
            + decode(fact)
            + "\n"
            + "Each thread needs its own call to cuCtxSetCurrent, or to cuCtxCreate.");
  }

  static byte[] readable(byte[] symbol) {
    return encode(KernelName.parse(decode(symbol)).readable());
  }

  static byte[] absolute(byte[] path) {
    return encode(new File(decode(path)).getAbsolutePath());
  }

  static Pointer image(Object image) {
    if (image instanceof Pointer pointer) {
      return pointer;
    }
    return Pointer.to(image instanceof String text ? encode(text) : (byte[]) image);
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

  static byte[] pack(
      byte[] function,
      long kernel,
      long record,
      boolean isKernel,
      @Nullable Pointer parameters,
      @Nullable Pointer extra) {
    return KernelArguments.packToArray(
        decode(function), kernel, record, isKernel, parameters, extra);
  }

  static Pointer unpack(byte[][] values) {
    return Pointer.to(Arrays.stream(values).map(Pointer::to).toArray(Pointer[]::new));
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

  static void releaseOwner(long owner) {
    Kept.releaseOwner(owner);
  }

  // What the driver's threads call gives a long, so that the core has one way to call it.

  static long release(long id) {
    Kept.release(id);
    return 0;
  }

  static long runHost(long id) {
    Callbacks.host(id);
    return 0;
  }

  static long runDestructor(long id) {
    return Callbacks.destructor(id);
  }

  static long runStream(long id, long stream, long record, int status) {
    Callbacks.stream(id, Handles.set(new CUstream(), stream, record), status);
    return 0;
  }

  static long runLog(long id, int level, byte[] message) {
    Callbacks.log(id, level, decode(message));
    return 0;
  }

  static long runNotification(long id, int type, long bytesOverBudget, long handle, long record) {
    CUasyncNotificationInfo info = new CUasyncNotificationInfo();
    info.type = type;
    info.overBudget_bytesOverBudget = bytesOverBudget;
    Callbacks.notification(id, info, Handles.set(new CUasyncCallbackHandle(), handle, record));
    return 0;
  }

  static long runFlow(long id) {
    return Callbacks.flow(id);
  }

  static long runOccupancy(Object callback, int blockSize) {
    return ((CUoccupancyB2DSize) callback).call(blockSize);
  }
}
