package cu4j.bench.work;

import org.openjdk.jmh.annotations.Benchmark;

/** Copies up to the device and down from it. Unless named otherwise, the host has a float[]. */
public class Copies extends CopyTrial {
  @Benchmark
  public void up() {
    copyUp();
  }

  @Benchmark
  public void down() {
    copyDown();
  }

  @Benchmark
  public void directUp() {
    copyUp();
  }

  @Benchmark
  public void directDown() {
    copyDown();
  }

  @Benchmark
  public void pinnedUp() {
    copyUp();
  }

  @Benchmark
  public void pinnedDown() {
    copyDown();
  }
}
