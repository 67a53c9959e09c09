package cu4j.samples;

import cu4j.DeviceFloats;
import cu4j.Gpu;
import cu4j.GpuGraph;
import cu4j.Grid;
import java.time.Duration;
import java.util.Arrays;

/** Captures many small launches as a graph, and replays that with one call each time. */
public final class GraphReplay {
  private static final int CELLS = 512;
  private static final int STEPS_IN_GRAPH = 50;
  private static final int REPLAYS = 10;
  private static final float HEAT = 1000;

  private GraphReplay() {}

  interface Kernels {
    void diffuse(Grid grid, int n, DeviceFloats before, DeviceFloats after);
  }

  public static void main(String[] args) {
    float[] start = new float[CELLS];
    start[0] = HEAT;
    try (Gpu gpu = Gpu.open()) {
      Kernels kernels = Samples.module(gpu, "diffusion").bind(Kernels.class);
      DeviceFloats ring = gpu.upload(start);
      DeviceFloats scratch = gpu.floats(CELLS);
      Runnable steps =
          () -> {
            for (int step = 0; step < STEPS_IN_GRAPH; step += 2) {
              kernels.diffuse(Grid.covering(CELLS), CELLS, ring, scratch);
              kernels.diffuse(Grid.covering(CELLS), CELLS, scratch, ring);
            }
          };

      Duration oneByOne = gpu.time(() -> repeat(steps));
      float[] expected = ring.toArray();

      GpuGraph graph = gpu.capture(steps);
      ring.copyFrom(start);
      Duration replayed = gpu.time(() -> repeat(graph::launch));
      float[] actual = ring.toArray();

      Samples.check(Arrays.equals(expected, actual), "the graph and the launches disagree");
      // After t steps the heat is spread like the heads in 2t tosses of a coin.
      double peak = HEAT / Math.sqrt(Math.PI * STEPS_IN_GRAPH * REPLAYS);
      Samples.check(Math.abs(actual[0] / peak - 1) < 1e-3, "the peak is " + actual[0]);
      System.out.printf(
          "graphReplay: %d steps are correct on %s%n", STEPS_IN_GRAPH * REPLAYS, gpu.name());
      System.out.printf("  launched one by one  %8.3f ms%n", oneByOne.toNanos() / 1e6);
      System.out.printf("  as %d graph launches %8.3f ms%n", REPLAYS, replayed.toNanos() / 1e6);
    }
  }

  private static void repeat(Runnable work) {
    for (int i = 0; i < REPLAYS; i++) {
      work.run();
    }
  }
}
