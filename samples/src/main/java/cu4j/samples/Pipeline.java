package cu4j.samples;

import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.GpuStream;
import cu4j.Grid;
import cu4j.Memory;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Works through a data set that is far larger than its buffers. Each piece takes one of three
 * lanes, so one piece can go up while another is computed and a third comes down.
 */
public final class Pipeline {
  private static final int LANES = 3;
  private static final int ROUNDS = 8;

  private Pipeline() {}

  interface Kernels {
    void scramble(Grid grid, int n, int rounds, DeviceInts values);
  }

  /** A stream with buffers of its own. Copies overlap with kernels only from pinned memory. */
  private record Lane(GpuStream stream, DeviceInts pinned, DeviceInts device) {}

  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      Kernels kernels = Samples.module(gpu, "scramble").bind(Kernels.class);
      int pieceLength = Samples.isSimulator(gpu.name()) ? 1 << 13 : 1 << 20;
      int[] input = new SplittableRandom(1).ints(20L * pieceLength + 1234).toArray();
      int[] output = new int[input.length];
      Lane[] lanes = new Lane[LANES];
      Arrays.setAll(
          lanes,
          i ->
              new Lane(
                  gpu.newStream(), gpu.ints(pieceLength, Memory.PINNED), gpu.ints(pieceLength)));

      long began = System.nanoTime();
      int pieces = (input.length + pieceLength - 1) / pieceLength;
      for (int step = 0; step < pieces + LANES; step++) {
        Lane lane = lanes[step % LANES];
        int finished = step - LANES;
        if (finished >= 0) {
          int start = finished * pieceLength;
          // This waits for the lane's own work only.
          lane.pinned().slice(0, Math.min(pieceLength, input.length - start)).copyTo(output, start);
          System.out.printf("\rpipeline: piece %d of %d", finished + 1, pieces);
          System.out.flush();
        }
        if (step < pieces) {
          int start = step * pieceLength;
          submit(kernels, lane, input, start, Math.min(pieceLength, input.length - start));
        }
      }
      double millis = (System.nanoTime() - began) / 1e6;

      int wrong = Arrays.mismatch(Arrays.stream(input).map(Pipeline::scramble).toArray(), output);
      Samples.check(wrong < 0, "value " + wrong + " differs from the CPU's");
      System.out.printf(
          "%n  %d ints are correct, through %d lanes of %d, in %.1f ms on %s%n",
          input.length, LANES, pieceLength, millis, gpu.name());
    }
  }

  private static void submit(Kernels kernels, Lane lane, int[] input, int start, int length) {
    DeviceInts pinned = lane.pinned().slice(0, length);
    DeviceInts device = lane.device().slice(0, length);
    pinned.copyFrom(input, start);
    lane.stream()
        .run(
            () -> {
              device.copyFrom(pinned);
              kernels.scramble(Grid.covering(length), length, ROUNDS, device);
              pinned.copyFrom(device);
            });
  }

  private static int scramble(int start) {
    int value = start;
    for (int round = 0; round < ROUNDS; round++) {
      value ^= value << 13;
      value ^= value >>> 17;
      value ^= value << 5;
    }
    return value;
  }
}
