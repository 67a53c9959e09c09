package cu4j.tests.support.runner;

import cu4j.tests.support.runner.Event.Kind;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts results, and prints failures briefly as they come. The logs keep everything. */
final class Report {
  private static final int LINES_SHOWN = 24;
  private static final int COLUMNS_SHOWN = 300;
  private static final int FAILURES_SHOWN_IN_FULL = 25;

  private final PrintStream out;
  private final boolean verbose;
  private final boolean skipsFail;
  private final Map<String, Integer> skipReasons = new TreeMap<>();
  private int passed;
  private int failed;
  private int skipped;
  private int passedBeforePass;
  private int totalBeforePass;
  private long passStartNanos;

  Report(PrintStream out, boolean verbose, boolean skipsFail) {
    this.out = out;
    this.verbose = verbose;
    this.skipsFail = skipsFail;
  }

  void add(Event result, List<String> output, Duration time) {
    boolean failure = result.kind() == Kind.FAILED || (result.kind() == Kind.SKIPPED && skipsFail);
    if (failure) {
      failed++;
    } else if (result.kind() == Kind.SKIPPED) {
      skipped++;
      skipReasons.merge(result.detail(), 1, Integer::sum);
    } else {
      passed++;
    }
    if (failure || verbose) {
      out.printf("%s %s (%d ms)%n", result.kind(), result.test(), time.toMillis());
      boolean inFull = verbose || failed <= FAILURES_SHOWN_IN_FULL;
      print("    ", result.detail().lines().toList(), inFull ? LINES_SHOWN : 1);
      if (inFull) {
        print("    | ", output, LINES_SHOWN);
      }
    }
  }

  private void print(String indent, List<String> lines, int limit) {
    if (verbose) {
      lines.forEach(line -> out.println(indent + line));
      return;
    }
    lines.stream()
        .limit(limit)
        .map(line -> line.substring(0, Math.min(line.length(), COLUMNS_SHOWN)))
        .forEach(line -> out.println(indent + line));
    if (lines.size() > limit && limit > 1) {
      out.println(indent + "... and " + (lines.size() - limit) + " more lines in the log");
    }
  }

  void beginPass() {
    passedBeforePass = passed;
    totalBeforePass = total();
    passStartNanos = System.nanoTime();
  }

  void endPass(String name) {
    if (total() > totalBeforePass) {
      out.printf(
          "%s: %d of %d passed in %d s%n",
          name,
          passed - passedBeforePass,
          total() - totalBeforePass,
          Duration.ofNanos(System.nanoTime() - passStartNanos).toSeconds());
    }
  }

  void listSkips() {
    skipReasons.forEach((reason, count) -> out.println("Skipped " + count + ": " + reason));
  }

  private int total() {
    return passed + failed + skipped;
  }

  boolean isEmpty() {
    return total() == 0;
  }

  int failed() {
    return failed;
  }

  String summary() {
    return passed + " passed, " + failed + " failed, " + skipped + " skipped";
  }

  String tallyLine() {
    return passed + " " + failed + " " + skipped + "\n";
  }
}
