package cu4j.internal;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import jcuda.NativePointerObject;

/** With -Dcu4j.leaks=true, reports at exit what was never released, and where it was made. */
final class Leaks {
  static final boolean TRACKED = Boolean.getBoolean("cu4j.leaks");

  private static final int FIRST_SWEEP = 1024;
  private static final Map<Long, Throwable> origins = new LinkedHashMap<>();
  private static int nextSweep = FIRST_SWEEP;

  static {
    if (TRACKED) {
      Runtime.getRuntime().addShutdownHook(new Thread(Leaks::report, "cu4j leak report"));
    }
  }

  private Leaks() {}

  static synchronized void note(String function, NativePointerObject resource) {
    origins.put(
        Handles.record(resource),
        new Throwable(resource.getClass().getSimpleName() + " from " + function));
    if (origins.size() > nextSweep) {
      sweep();
      nextSweep = Math.max(FIRST_SWEEP, 2 * origins.size());
    }
  }

  private static void sweep() {
    origins
        .keySet()
        .removeIf(
            record -> {
              HandleFacts facts = HandleFacts.of(record);
              return facts == null || facts.references() == 0;
            });
  }

  /** Writes to standard error, since the logging system closes its handlers at exit. */
  private static synchronized void report() {
    sweep();
    StringBuilder text = new StringBuilder("cu4j: " + origins.size() + " not released at exit\n");
    origins.forEach(
        (record, origin) -> {
          HandleFacts facts = HandleFacts.of(record);
          long bytes = facts == null || !facts.creator().contains("Mem") ? 0 : facts.size();
          text.append("  ")
              .append(origin.getMessage())
              .append(bytes > 0 ? ", " + bytes + " bytes\n" : "\n");
          Arrays.stream(origin.getStackTrace())
              .dropWhile(frame -> frame.getClassName().startsWith("cu4j.internal."))
              .forEach(frame -> text.append("    at ").append(frame).append('\n'));
        });
    System.err.print(text);
  }
}
