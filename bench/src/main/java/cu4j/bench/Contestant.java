package cu4j.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A process that measures on request. A request is the line {@code WORK BYTES BATCH THREADS
 * WARM_UP_MS MEASURE_MS}. The answer is {@code = MEDIAN MEAN P99}, in nanoseconds for a batch, or
 * {@code ! REASON}.
 */
final class Contestant implements AutoCloseable {
  private static final long PATIENCE_SECONDS = 60;

  /** Figures for one operation. */
  record Sample(double typical, double slow) {}

  private final Process process;
  private final Writer requests;
  private final BufferedReader answers;

  Contestant(ProcessBuilder command) throws IOException {
    process = command.redirectErrorStream(true).start();
    requests = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  Sample measure(Row row, String work, int warmUp, int millis) throws IOException {
    var answered = new CompletableFuture<Boolean>();
    long limit = PATIENCE_SECONDS + (warmUp + (long) millis) / 1000;
    var unused =
        answered
            .completeOnTimeout(false, limit, TimeUnit.SECONDS)
            .thenApply(inTime -> inTime ? process : process.destroyForcibly());
    try {
      String setting = row.bytes() + " " + row.batch() + " " + row.threads();
      requests.append(work + " " + setting + " " + warmUp + " " + millis + "\n").flush();
      String[] figures = answer().split(" ", -1);
      // Under an unfair lock the median flatters, so the mean stands for several threads.
      double typical = Double.parseDouble(figures[row.threads() > 1 ? 1 : 0]);
      return new Sample(typical / row.batch(), Double.parseDouble(figures[2]) / row.batch());
    } finally {
      answered.complete(true);
    }
  }

  private String answer() throws IOException {
    var chatter = new StringBuilder();
    for (String line = answers.readLine(); line != null; line = answers.readLine()) {
      if (line.startsWith("= ")) {
        return line.substring(2);
      }
      if (line.startsWith("! ")) {
        throw new IOException(line.substring(2));
      }
      chatter.append(' ').append(line);
    }
    throw new IOException("The process ended, or was stopped for giving no answer." + chatter);
  }

  @Override
  public void close() {
    // Nothing in it is worth the time that an orderly release of gigabytes takes.
    process.destroyForcibly().onExit().join();
  }
}
