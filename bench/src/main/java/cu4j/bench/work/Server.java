package cu4j.bench.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/**
 * Answers a contestant's requests. JMH runs in this JVM rather than in forks, since making a CUDA
 * context takes longer than a measurement, and the contestants take many short turns.
 */
public final class Server {
  private Server() {}

  private record Request(String work, long bytes, int batch, int threads, int warmUp, int millis) {
    static Request parse(String line) {
      String[] words = line.split(" ", -1);
      return new Request(
          words[0],
          Long.parseLong(words[1]),
          Integer.parseInt(words[2]),
          Integer.parseInt(words[3]),
          Integer.parseInt(words[4]),
          Integer.parseInt(words[5]));
    }
  }

  public static void main(String[] args) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      try {
        List<Double> figures = answer(Request.parse(line));
        System.out.println("= " + figures.get(0) + " " + figures.get(1) + " " + figures.get(2));
      } catch (RunnerException | InterruptedException | RuntimeException | LinkageError e) {
        System.out.println("! " + rootCause(e).toString().replace('\n', ' '));
      }
    }
  }

  private static Throwable rootCause(Throwable failure) {
    if (failure.getCause() != null) {
      return rootCause(failure.getCause());
    }
    return failure.getSuppressed().length > 0 ? rootCause(failure.getSuppressed()[0]) : failure;
  }

  private static List<Double> answer(Request request) throws RunnerException, InterruptedException {
    return switch (request.work()) {
      case "load" -> single((double) Probes.load());
      case "firstCopy" -> single((double) Probes.firstCopy(request.bytes()));
      case "longestPause" -> single((double) Probes.longestPause(request.bytes()));
      case "idleCpu" -> single((double) Probes.idleCpu(request.bytes()));
      case "launchGarbage" -> single(launchGarbage(request));
      default -> times(request);
    };
  }

  private static List<Double> single(double figure) {
    return List.of(figure, figure, figure);
  }

  private static List<Double> times(Request request) throws RunnerException {
    var options = options(request, request.work()).mode(Mode.SampleTime).build();
    Statistics times = new Runner(options).runSingle().getPrimaryResult().getStatistics();
    return List.of(times.getPercentile(50), times.getMean(), times.getPercentile(99));
  }

  private static double launchGarbage(Request request) throws RunnerException {
    var options =
        options(request, "Calls.launch4Prebuilt")
            .mode(Mode.AverageTime)
            .measurementTime(TimeValue.seconds(1))
            .addProfiler(GCProfiler.class)
            .build();
    var garbage = new Runner(options).runSingle().getSecondaryResults().get("gc.alloc.rate.norm");
    if (garbage == null) {
      throw new IllegalStateException("JMH's GC profiler cannot count allocations on this JVM");
    }
    return garbage.getScore();
  }

  private static ChainedOptionsBuilder options(Request request, String benchmark) {
    return new OptionsBuilder()
        .include("\\." + benchmark + "$")
        .param("bytes", Long.toString(request.bytes()))
        .param("batch", Integer.toString(request.batch()))
        .threads(request.threads())
        .forks(0)
        .warmupIterations(request.warmUp() > 0 ? 1 : 0)
        .warmupTime(TimeValue.milliseconds(request.warmUp()))
        .measurementIterations(1)
        .measurementTime(TimeValue.milliseconds(request.millis()))
        .timeUnit(TimeUnit.NANOSECONDS)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }
}
