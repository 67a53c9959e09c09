package cu4j.internal;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Array;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.driver.CUresult;
import jcuda.nvrtc.nvrtcResult;
import org.jspecify.annotations.Nullable;

/** Logs calls and warnings. While tracing is off, a call pays one read of a field. */
public final class Trace {
  private static final int MOST_ELEMENTS = 8;
  private static final int MOST_CHARACTERS = 120;
  private static final int DEEPEST_POINTER = 2;

  // Not volatile: a thread that sees a change a little late misses only a few lines.
  private static boolean tracing = Boolean.getBoolean("cu4j.trace");

  /** Starting the logging system takes time, so it waits for the first line. */
  private static final class Loggers {
    static final Logger CALLS = System.getLogger("cu4j.trace");
    static final Logger WARNINGS = System.getLogger("cu4j");
  }

  private Trace() {}

  public static void setLevel(LogLevel level) {
    Objects.requireNonNull(level, "setLogLevel: logLevel is null");
    tracing = level.compareTo(LogLevel.LOG_TRACE) >= 0;
  }

  /** Gives 0 while tracing is off. */
  public static long begin() {
    return tracing || SuccessLog.KEPT ? System.nanoTime() | 1 : 0;
  }

  /** Logs a call with its arguments as it left them. */
  public static void end(long began, String function, int result, @Nullable Object[] arguments) {
    if (SuccessLog.KEPT && result == 0) {
      SuccessLog.note(function);
    }
    if (!tracing) {
      return;
    }
    double microseconds = (System.nanoTime() - began) / 1e3;
    StringJoiner call = new StringJoiner(", ", function + "(", ")");
    for (Object argument : arguments) {
      call.add(describe(argument));
    }
    Loggers.CALLS.log(
        Level.INFO,
        String.format(
            Locale.ROOT,
            "%s = %d%s in %.1f us",
            call,
            result,
            name(function, result),
            microseconds));
  }

  private static String name(String function, int result) {
    if (result == 0 || function.startsWith("cublas")) {
      return "";
    }
    boolean nvrtc = function.startsWith("nvrtc");
    return " (" + (nvrtc ? nvrtcResult.stringFor(result) : CUresult.stringFor(result)) + ")";
  }

  public static void warn(String message) {
    Loggers.WARNINGS.log(Level.WARNING, message);
  }

  /** Shortens long arrays and strings. */
  static String describe(@Nullable Object value) {
    return describe(value, DEEPEST_POINTER);
  }

  private static String describe(@Nullable Object value, int depth) {
    if (value instanceof Pointer pointer && depth > 0 && Pointers.isOnHeap(pointer)) {
      long offset = Pointers.address(pointer);
      return "Pointer.to("
          + describe(Pointers.storage(pointer), depth - 1)
          + (offset == 0 ? ")" : ").withByteOffset(" + offset + ")");
    } else if (value instanceof String text) {
      int shown = Math.min(text.length(), MOST_CHARACTERS);
      return "\""
          + text.substring(0, shown).replace("\n", "\\n")
          + (shown < text.length() ? "...\"" : "\"");
    } else if (value == null || !value.getClass().isArray()) {
      return String.valueOf(value);
    }
    StringJoiner elements = new StringJoiner(", ", "[", "]");
    int length = Array.getLength(value);
    for (int i = 0; i < Math.min(length, MOST_ELEMENTS); i++) {
      elements.add(describe(Array.get(value, i), depth));
    }
    return (length > MOST_ELEMENTS ? elements.add("... " + length + " in all") : elements)
        .toString();
  }
}
