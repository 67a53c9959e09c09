package cu4j.bench;

import static cu4j.bench.Entry.c;
import static cu4j.bench.Entry.cu4j;
import static cu4j.bench.Target.NO_RATE_RATIO;
import static cu4j.bench.Target.rateRatio;

import java.util.List;

/** Steps of a GpuLoop, queued one behind another and timed until the GPU is done. */
final class LoopRows {
  private static final int STEPS = 50;

  /** The work's 7 buffers of 256 floats. */
  private static final int BYTES = 7 * 256 * Float.BYTES;

  private LoopRows() {}

  static List<Row> all() {
    return List.of(
        row("100 launches", rateRatio(3), "launches", c("loopLaunches")),
        row(
            "100 launches, against a graph",
            NO_RATE_RATIO,
            "launches",
            c("loopPatchedGraph").labelled("C graph")),
        row("90 launches and 10 of cuBLAS", rateRatio(2), "withBlas", c("loopWithBlas"))
            .withPeers(List.of(c("loopGraphsBetweenBlas").labelled("C graphs"))));
  }

  private static Row row(String name, Target target, String work, Entry reference) {
    return Row.of("loop: step of " + name, target, cu4j("Loops." + work), reference)
        .withBytes(BYTES)
        .withBatch(STEPS);
  }
}
