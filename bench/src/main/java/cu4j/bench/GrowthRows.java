package cu4j.bench;

import static cu4j.bench.Entry.c;
import static cu4j.bench.Entry.cu4j;
import static cu4j.bench.Target.NO_TIME_RATIO;
import static cu4j.bench.Target.timeRatio;

import cu4j.bench.Target.Kind;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Each place where a guard locks, looks up or keeps something, at one size and at ten times it. */
final class GrowthRows {
  private static final int BATCH = 200;
  private static final Target RECORD_COST = new Target(Kind.EXTRA_TIME, 400);

  private GrowthRows() {}

  static List<Row> all() {
    return Stream.of(
            List.of(repeated("event with no other thread", "afterThreads", 0, RECORD_COST)),
            pair(
                200, n -> repeated("event after %d ended threads", "afterThreads", n, RECORD_COST)),
            pair(
                200,
                n -> repeated("event beside %d idle threads", "besideThreads", n, RECORD_COST)),
            pair(10_000, n -> repeated("event beside %d events", "besideEvents", n, RECORD_COST)),
            pair(5000, n -> each("set each of %d kernel nodes", "setKernelNodes", n, timeRatio(2))),
            pair(500, n -> each("set each of %d host nodes", "setHostNodes", n, NO_TIME_RATIO)),
            pair(1, n -> row("set and run %d host nodes", "frame", n, NO_TIME_RATIO)),
            pair(
                1000,
                n ->
                    row(
                        "launch %d nodes after a destroy",
                        "launchAfterDestroy", n, timeRatio(1.5))),
            pair(
                200,
                n ->
                    each(
                        "each of %d captures into one graph", "captureIntoGraph", n, timeRatio(2))),
            pair(
                20,
                n -> repeated("capture beside %d captures", "besideCaptures", n, NO_TIME_RATIO)),
            pair(
                1000,
                n -> each("share each of %d user objects", "shareUserObjects", n, NO_TIME_RATIO)),
            pair(4, GrowthRows::pools))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Row> pair(int size, IntFunction<Row> row) {
    return List.of(row.apply(size), row.apply(10 * size));
  }

  /** A row's bytes carry its size to the contestants. */
  private static Row row(String name, String work, int size, Target target) {
    return Row.of("growth: " + name.formatted(size), target, cu4j("Growth." + work), c(work))
        .withBytes(size);
  }

  private static Row repeated(String name, String work, int size, Target target) {
    return row(name, work, size, target).withBatch(BATCH);
  }

  private static Row each(String name, String work, int size, Target target) {
    return row(name, work, size, target).withBatch(size);
  }

  /** C has no figure, since the driver crashes on such pools. */
  private static Row pools(int size) {
    String name = "growth: pool beside " + size + " destroyed pools with memory";
    return Row.of(name, new Target(Kind.TIME, Double.NaN), cu4j("Growth.besidePools"))
        .withBytes(size)
        .withBatch(10);
  }
}
