package cu4j.bench.work;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Direct downcalls through java.lang.foreign, with no checks. That API is newer than this source,
 * so the handles are made by reflection; being constants, they are as fast as any.
 */
public class Foreign extends RawTrial {
  private static final MethodHandle GET_CURRENT = downcall("cuCtxGetCurrent", "J");
  private static final MethodHandle RECORD = downcall("cuEventRecord", "JJ");
  private static final MethodHandle LAUNCH = downcall("cuLaunchKernel", "JIIIIIIIJJJ");
  private static final int VALUES = 12 * Long.BYTES;

  // Twelve addresses, then the twelve values that they point to.
  private final ByteBuffer arguments =
      ByteBuffer.allocateDirect(2 * VALUES).order(ByteOrder.nativeOrder());
  private final long address = (long) call("MemorySegment", "address", segment(arguments));

  private static Class<?> foreign(String name) {
    if (Runtime.version().feature() < 22) {
      throw new UnsupportedOperationException("java.lang.foreign needs JDK 22");
    }
    try {
      return Class.forName("java.lang.foreign." + name);
    } catch (ClassNotFoundException e) {
      throw new LinkageError(name, e);
    }
  }

  private static Object call(String type, String name, @Nullable Object target, Object... values) {
    for (var method : foreign(type).getMethods()) {
      Class<?>[] parameters = method.getParameterTypes();
      if (method.getName().equals(name)
          && parameters.length == values.length
          && (values.length == 0 || parameters[0].isInstance(values[0]))) {
        try {
          return method.invoke(target, values);
        } catch (ReflectiveOperationException e) {
          throw new LinkageError(name, e);
        }
      }
    }
    throw new LinkageError(type + " has no " + name);
  }

  private static Object segment(Buffer buffer) {
    return call("MemorySegment", "ofBuffer", null, buffer);
  }

  private static Object layout(char type) {
    try {
      return foreign("ValueLayout").getField(type == 'J' ? "JAVA_LONG" : "JAVA_INT").get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("ValueLayout", e);
    }
  }

  private static MethodHandle downcall(String name, String parameters) {
    Object layouts = Array.newInstance(foreign("MemoryLayout"), parameters.length());
    for (int i = 0; i < parameters.length(); i++) {
      Array.set(layouts, i, layout(parameters.charAt(i)));
    }
    Object library =
        call("SymbolLookup", "libraryLookup", null, DRIVER, call("Arena", "global", null));
    Object symbol = ((Optional<?>) call("SymbolLookup", "find", library, name)).orElseThrow();
    Object descriptor = call("FunctionDescriptor", "of", null, layout('I'), layouts);
    Object noOptions = Array.newInstance(foreign("Linker$Option"), 0);
    Object linker = call("Linker", "nativeLinker", null);
    return (MethodHandle) call("Linker", "downcallHandle", linker, symbol, descriptor, noOptions);
  }

  @Override
  void prepare(String method, ThreadParams thread) {
    super.prepare(method, thread);
    for (int at = 0; at < VALUES; at += Long.BYTES) {
      arguments.putLong(at, address + VALUES + at);
    }
  }

  private void launch(long function, int count) throws Throwable {
    for (int i = 0; i < batch; i++) {
      for (int argument = 0; argument < count; argument++) {
        arguments.putLong(VALUES + argument * Long.BYTES, argument % 4 == 0 ? i : rawDevice);
      }
      check((int) LAUNCH.invokeExact(function, 1, 1, 1, 1, 1, 1, 0, rawStream, address, 0L));
    }
  }

  @Benchmark
  public void ctxGetCurrent() throws Throwable {
    for (int i = 0; i < batch; i++) {
      check((int) GET_CURRENT.invokeExact(address + VALUES));
    }
  }

  @Benchmark
  public void eventRecord() throws Throwable {
    for (int i = 0; i < batch; i++) {
      check((int) RECORD.invokeExact(rawEvent, rawStream));
    }
  }

  @Benchmark
  public void launch4() throws Throwable {
    launch(empty4, 4);
  }

  @Benchmark
  public void launch12() throws Throwable {
    launch(empty12, 12);
  }
}
