package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;

import cu4j.internal.memory.Handles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jcuda.CudaException;

/**
 * Shows where a short call's time goes. Its steps take turns of one batch each, on one thread,
 * which resolves differences that the noise between processes hides.
 */
public final class Profile {
  private static final int BATCH = 200;
  private static final int GRAPH_BATCH = 10;
  private static final int WARM_UP_CALLS = 30_000;

  private record Step(String name, Runnable batch, boolean inContext) {
    Step(String name, Runnable batch) {
      this(name, batch, true);
    }
  }

  private final Calls calls = new Calls();
  private final BareJni bare = new BareJni();
  private final Safe safe = new Safe();
  private final int rounds;

  private Profile(int rounds) {
    this.rounds = rounds;
    calls.open();
    calls.captureGraph();
    bare.useAddressesOf(calls);
  }

  public static void main(String[] args) {
    new Profile(Integer.parseInt(args[0])).run();
  }

  private void run() {
    System.out.println(
        "| Call | Step | Time | Extra | Over the C loop (middle half of the rounds) |");
    System.out.println("| --- | --- | --- | --- | --- |");
    measure(
        "launch, 4 arguments",
        BATCH,
        new Step("a C loop", bare::launch4InC),
        new Step("bare JNI", bare::launch4),
        new Step("bare JNI beside Pointer.to", bare::launch4Garbage),
        new Step("cu4j with prebuilt arguments", calls::launch4Prebuilt),
        new Step("cu4j", calls::launch4),
        new Step("bound interface", safe::launch4),
        new Step("bound interface, no context current", safe::launch4, false));
    measure(
        "launch, 12 arguments",
        BATCH,
        new Step("a C loop", bare::launch12InC),
        new Step("bare JNI", bare::launch12),
        new Step("bare JNI beside Pointer.to", bare::launch12Garbage),
        new Step("cu4j with prebuilt arguments", calls::launch12Prebuilt),
        new Step("cu4j", calls::launch12));
    measure(
        "allocate and free, pool",
        BATCH,
        new Step("a C loop", bare::allocateFromPoolInC),
        new Step("bare JNI", bare::allocateFromPool),
        new Step("cu4j", calls::allocateFromPool));
    long graph = Handles.address(calls.graph);
    measure(
        "graph of 100 launches",
        GRAPH_BATCH,
        new Step("a C loop", () -> bare.launchGraphInC(graph)),
        new Step("bare JNI", () -> bare.launchGraph(graph)),
        new Step("cu4j", calls::launchGraph));
    measureLibrary("cufftExecC2C", "fftExec", LibraryCalls::fftExec);
    measureLibrary("cusparseSpMV", "sparseProduct", LibraryCalls::sparseProduct);
    measureLibrary("cusolverDnSlaswp", "solverSwap", LibraryCalls::solverSwap);
    measureLibrary("cudnnAddTensor", "dnnAdd", LibraryCalls::dnnAdd);
  }

  private void measureLibrary(String function, String method, Consumer<LibraryCalls> work) {
    var library = new LibraryCalls();
    library.batch = BATCH;
    Device.enter();
    try {
      library.prepare(method, calls.stream);
    } catch (CudaException absent) {
      System.err.println("Skipped " + function + ": " + absent.getMessage());
      return;
    }
    measure(
        function,
        BATCH,
        new Step("a C loop", bare.libraryCallsInC(method)),
        new Step("cu4j", () -> work.accept(library)));
    library.finish();
  }

  private void measure(String call, int batch, Step... steps) {
    calls.batch = batch;
    bare.batch = batch;
    safe.batch = batch;
    double[][] times = new double[steps.length][rounds];
    List<Integer> order = new ArrayList<>(IntStream.range(0, steps.length).boxed().toList());
    var random = new Random(1);
    for (int round = -Math.min(WARM_UP_CALLS / batch, 1000); round < rounds; round++) {
      Collections.shuffle(order, random);
      for (int step : order) {
        times[step][Math.max(round, 0)] = time(steps[step]) / batch;
      }
    }
    for (int step = 0; step < steps.length; step++) {
      double[] own = times[step];
      double[] ratios = IntStream.range(0, rounds).mapToDouble(i -> own[i] / times[0][i]).toArray();
      double[] extras = IntStream.range(0, rounds).mapToDouble(i -> own[i] - times[0][i]).toArray();
      System.out.printf(
          "| %s | %s | %.0f ns | %.0f ns | %.3f (%.3f to %.3f) |%n",
          call,
          steps[step].name(),
          quartile(own, 2),
          quartile(extras, 2),
          quartile(ratios, 2),
          quartile(ratios, 1),
          quartile(ratios, 3));
    }
  }

  private double time(Step step) {
    Device.enter();
    calls.drain();
    safe.drain();
    if (!step.inContext()) {
      cuCtxSetCurrent(null);
    }
    long start = System.nanoTime();
    step.batch().run();
    return (double) (System.nanoTime() - start);
  }

  private static double quartile(double[] values, int which) {
    return Arrays.stream(values).sorted().toArray()[values.length * which / 4];
  }
}
