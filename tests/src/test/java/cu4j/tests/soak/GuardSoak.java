package cu4j.tests.soak;

import static org.assertj.core.api.Assertions.assertThat;

import cu4j.internal.memory.Kept;
import cu4j.tests.driver.Watched;
import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.TestDevice;
import cu4j.tests.sweep.LegalProgram;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import jcuda.driver.CUfunction;

/**
 * Graph updates and callbacks, on threads that come and go, for {@code -Dcu4j.soak.seconds}. Half
 * of the programs last the whole time, so that what their graphs gather adds up too.
 */
final class GuardSoak {
  private static final int LASTING_PROGRAMS = 4;
  private static final int STEPS_ON_A_THREAD = 200;
  private static final int SAMPLES = 12;
  private static final long MIB = 1 << 20;

  // What the compiler and the driver's own pools may still add once warm.
  private static final long ALLOWED_OUTSIDE_HEAP = 4 * MIB;
  private static final long ALLOWED_IN_HEAP = MIB;
  private static final long ALLOWED_ON_DEVICE = 4 * MIB;

  private final CUfunction kernel = LegalProgram.loadKernel();
  private final List<LegalProgram> lasting =
      IntStream.range(0, LASTING_PROGRAMS)
          .mapToObj(i -> new LegalProgram(-1 - i, kernel, false))
          .toList();
  private long threads;

  /** Starts the soak in a JVM whose resident size follows what is in use. */
  static ChildJvm child(int seconds) {
    return ChildJvm.of(GuardSoak.class)
        .property("cu4j.soak.seconds", String.valueOf(seconds))
        .timeout(Duration.ofSeconds(seconds + 120L))
        .withoutJniChecks()
        .env("MALLOC_ARENA_MAX", "1")
        .env("MALLOC_MMAP_THRESHOLD_", "131072")
        .option("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
        .option("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch");
  }

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, problem) -> {
          problem.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    TestDevice.makeCurrent();
    OwnDeviceMemory device = new OwnDeviceMemory();
    GuardSoak soak = new GuardSoak();
    List<Footprint> samples = new ArrayList<>();
    int seconds = Integer.getInteger("cu4j.soak.seconds");
    long start = System.nanoTime();
    for (int sample = 1; sample <= SAMPLES; sample++) {
      do {
        soak.runRound();
      } while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(seconds) * sample / SAMPLES);
      int most = soak.lasting.stream().mapToInt(program -> program.mostKept(true)).sum();
      Watched.eventually("only what is in use is kept", () -> Kept.count() <= most);
      samples.add(Footprint.now().withDevice(device.bytes()));
      System.out.printf(
          "%d threads, %d kept, %s%n", soak.threads, Kept.count(), samples.get(sample - 1));
    }
    // The first third warms up. The least of each later third leaves out what comes and goes.
    Footprint growth =
        least(samples.subList(2 * SAMPLES / 3, SAMPLES))
            .since(least(samples.subList(SAMPLES / 3, 2 * SAMPLES / 3)));
    System.out.println("Growth: " + growth + ", with device memory " + device.source());
    assertThat(growth.outsideHeap()).as("native memory").isLessThanOrEqualTo(ALLOWED_OUTSIDE_HEAP);
    assertThat(growth.heap()).as("the heap").isLessThanOrEqualTo(ALLOWED_IN_HEAP);
    if (device.isOwn() || !Boolean.getBoolean("cu4j.soak.shared")) {
      assertThat(growth.device()).as("device memory").isLessThanOrEqualTo(ALLOWED_ON_DEVICE);
    } else {
      System.out.println("Device memory was not checked, since other processes count in it");
    }
    System.out.println("Flat after " + soak.threads * STEPS_ON_A_THREAD + " steps");
  }

  private static Footprint least(List<Footprint> samples) {
    return samples.stream().reduce(Footprint::least).orElseThrow();
  }

  private void runRound() throws InterruptedException {
    List<Thread> round = new ArrayList<>();
    for (LegalProgram program : lasting) {
      long seed = threads += 2;
      round.add(start(() -> program.run(STEPS_ON_A_THREAD)));
      round.add(start(() -> runBriefProgram(seed)));
    }
    for (Thread thread : round) {
      thread.join();
    }
  }

  private void runBriefProgram(long seed) {
    try (LegalProgram program = new LegalProgram(seed, kernel, false)) {
      program.run(STEPS_ON_A_THREAD);
    }
  }

  private static Thread start(Runnable work) {
    Thread thread =
        new Thread(
            () -> {
              TestDevice.makeCurrent();
              work.run();
            });
    thread.start();
    return thread;
  }
}
