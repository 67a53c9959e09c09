package cu4j.tests.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sixteen threads of mixed work give the right results, and memory stays flat. */
@OnDevice
class SoakTest {
  @Test
  void briefly() {
    // The driver reports a GPU's memory for all its processes together.
    assertChecks(16_000, soak("G1", 4, 1, 1 << 20, TestDevice.isSimulator()));
  }

  /** Needs the GPU to itself. */
  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"G1", "Parallel", "Z"})
  void forAMillionLaunches(String collector) {
    assertChecks(1_000_000, soak(collector, 25, 10, 8 << 20, true).withoutJniChecks());
  }

  private static ChildJvm soak(
      String collector, int rounds, int batches, int largestCopy, boolean alone) {
    long heap = (64L << 20) + 8L * Soak.THREADS * largestCopy;
    return ChildJvm.of(Soak.class, "" + rounds, "" + batches, "" + largestCopy, "" + alone)
        // So that malloc holds back little, and the resident size follows what is in use.
        .env("MALLOC_ARENA_MAX", "1")
        .env("MALLOC_MMAP_THRESHOLD_", "131072")
        .option("-XX:+Use" + collector + "GC", "-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch");
  }

  private static void assertChecks(int launches, ChildJvm soak) {
    String output = soak.run().assertSuccess();
    System.out.print(output);
    assertTrue(output.contains("Checked " + launches + " launches"), output);
  }
}
