package cu4j.tests.soak;

import static cu4j.tests.soak.Worker.check;

import cu4j.tests.support.TestDevice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import jcuda.driver.CUcontext;
import jcuda.driver.JCudaDriver;

/**
 * Takes the rounds, each round's batches, the largest copy, and whether it has the device alone.
 */
final class Soak {
  static final int THREADS = 16;
  private static final long MIB = 1 << 20;

  // What the compiler and the staging buffers may still add once warm.
  private static final long ALLOWED_OUTSIDE_HEAP = 24 * MIB;
  private static final long ALLOWED_IN_HEAP = 8 * MIB;
  private static final long ALLOWED_ON_DEVICE = 4 * MIB;

  private Soak() {}

  public static void main(String[] arguments) throws Exception {
    int rounds = Integer.parseInt(arguments[0]);
    int batches = Integer.parseInt(arguments[1]);
    int largestCopy = Integer.parseInt(arguments[2]);
    List<ByteBuffer> buffers =
        Stream.generate(() -> ByteBuffer.allocateDirect(largestCopy)).limit(THREADS + 1).toList();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, problem) -> {
          problem.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    TestDevice.makeCurrent();
    Footprint first = null;
    Footprint growth = null;
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      runRound(round, batches, buffers);
      Footprint now = Footprint.now();
      // The first rounds warm up.
      first = round <= rounds / 4 ? now : first;
      growth = now.since(first);
      System.out.printf(
          "Round %d took %d ms; growth: %s%n",
          round, (System.nanoTime() - start) / 1_000_000, growth);
    }
    check(growth.outsideHeap() <= ALLOWED_OUTSIDE_HEAP, "native memory grew");
    check(growth.heap() <= ALLOWED_IN_HEAP, "the heap grew");
    check(
        growth.device() <= ALLOWED_ON_DEVICE || !Boolean.parseBoolean(arguments[3]),
        "device memory grew");
    System.out.println(
        "Checked " + rounds * batches * THREADS * Worker.LAUNCHES_IN_BATCH + " launches");
  }

  /** Each round has new threads, so that what a thread leaves behind adds up too. */
  private static void runRound(int round, int batches, List<ByteBuffer> buffers)
      throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Worker worker = new Worker(round * 100L + i, buffers.get(i));
      threads.add(new Thread(() -> inSharedContext(worker, batches)));
    }
    Worker visitor = new Worker(-round, buffers.get(THREADS));
    threads.add(new Thread(() -> inOwnContext(visitor)));
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static void inSharedContext(Worker worker, int batches) {
    TestDevice.makeCurrent();
    worker.run(batches, false);
  }

  private static void inOwnContext(Worker worker) {
    try (CUcontext context = new CUcontext()) {
      JCudaDriver.cuCtxCreate(context, 0, TestDevice.device());
      worker.run(4, true);
    }
  }
}
