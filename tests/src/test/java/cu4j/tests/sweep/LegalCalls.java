package cu4j.tests.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import cu4j.internal.memory.Kept;
import cu4j.tests.driver.Watched;
import cu4j.tests.support.TestDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jcuda.driver.CUfunction;

/** Runs legal sequences side by side, and checks that what is kept for them ends with its use. */
final class LegalCalls {
  private static final int THREADS = 4;
  private static final int STEPS = 300;
  private static final int ROUNDS =
      (Integer.getInteger("cu4j.sweep.seeds", 24) + THREADS - 1) / THREADS;
  static final int SEEDS = ROUNDS * THREADS;

  /** Those before this one have too few steps to make many executables by themselves. */
  private static final int FIRST_AFTER_MANY = Math.min(ROUNDS / 2, 3) * THREADS;

  private LegalCalls() {}

  public static void main(String[] arguments) {
    TestDevice.makeCurrent();
    CUfunction kernel = LegalProgram.loadKernel();
    for (int first = 0; first < SEEDS; first += THREADS) {
      if (first == FIRST_AFTER_MANY) {
        LegalProgram.makeManyExecutables();
      }
      String seeds = "seeds " + first + " to " + (first + THREADS - 1);
      List<LegalProgram> programs =
          IntStream.range(first, first + THREADS)
              .mapToObj(seed -> new LegalProgram(seed, kernel, true))
              .toList();
      onNewThreads(seeds, programs, program -> program.run(STEPS));
      boolean afterMany = first >= FIRST_AFTER_MANY;
      int most = programs.stream().mapToInt(program -> program.mostKept(afterMany)).sum();
      Watched.eventually(seeds + " keep only what is in use", () -> Kept.count() <= most);
      onNewThreads(seeds, programs, LegalProgram::close);
      Watched.eventually(seeds + " leave nothing kept", () -> Kept.count() == 0);
    }
    System.out.println(SEEDS + " legal sequences of " + STEPS + " steps");
  }

  private static void onNewThreads(
      String seeds, List<LegalProgram> programs, Consumer<LegalProgram> work) {
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (LegalProgram program : programs) {
      Runnable task =
          () -> {
            TestDevice.makeCurrent();
            work.accept(program);
          };
      running.add(CompletableFuture.runAsync(task, each -> new Thread(each).start()));
    }
    assertThat(running).as(seeds).allSatisfy(CompletableFuture::join);
  }
}
