package cu4j.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * Runs a program in a JVM of its own, for a test that could crash, hang or spoil this one. The
 * child has this JVM's class path and {@code cu4j.*} properties, and runs under {@code
 * -Xcheck:jni}.
 */
public final class ChildJvm {
  // NVRTC ignores SIGXFSZ while it compiles, and the JVM's check may come before we undo that.
  private static final Pattern JNI_WARNING =
      Pattern.compile(
          "(WARNING|FATAL ERROR) in native method|WARNING: JNI local refs"
              + "|Warning: Calling other JNI functions|Warning: SIG(?!XFSZ)\\w+ handler");

  // What the JVM then prints, in some runs and not in others.
  private static final Pattern SIGNAL_REMARKS =
      Pattern.compile(
          "(?m)(Warning: SIGXFSZ handler .*|^Signal Handlers:|^ *SIG[A-Z0-9]+: .*mask=.*|^"
              + " +\\*\\*\\* (Handler was modified!|Expected: .*)|^Consider using jsig"
              + " library\\.)\\R");

  private static final long POLL_MILLIS = 100;
  private static final long DRAIN_SECONDS = 60;

  private final List<String> arguments;
  private final List<String> launcher = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private final Map<String, String> properties = new TreeMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private Path javaHome = Path.of(System.getProperty("java.home"));
  private Path directory;
  private Path program;
  private String input = "";
  private Duration timeout = Duration.ofSeconds(90);
  private boolean checkJni = true;

  /** How a child ended, and its standard output and error together. */
  public record Result(int exitCode, String output) {
    /** Returns the output of a child that exited with 0. */
    public String assertSuccess() {
      if (exitCode != 0) {
        throw new AssertionError("The child JVM ended with exit code " + exitCode + ":\n" + output);
      }
      return output;
    }
  }

  /** How a supervised child ended. One that timed out was killed. */
  public record Ending(int exitCode, boolean timedOut) {}

  /** Reads a child's standard output and error, joined, to their end. */
  public interface Listener {
    void read(BufferedReader output) throws IOException;
  }

  private ChildJvm(List<String> arguments) {
    this.arguments = arguments;
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("cu4j.")) {
        properties.put(name, System.getProperty(name));
      }
    }
  }

  /** A child that runs the main method of a class on the tests' class path. */
  public static ChildJvm of(Class<?> main, String... arguments) {
    List<String> all =
        new ArrayList<>(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    all.addAll(List.of(arguments));
    return new ChildJvm(all);
  }

  /** A child with a command line of its own, such as {@code -jar cu4j.jar}. */
  public static ChildJvm java(String... arguments) {
    return new ChildJvm(List.of(arguments));
  }

  /** A C program of the build, supervised in the same way. */
  public static ChildJvm program(String target, String... arguments) {
    ChildJvm child = new ChildJvm(List.of(arguments));
    child.program = TestPaths.build().resolve("native/bin").resolve(target);
    return child;
  }

  /** Has another program, with these arguments, start the child. */
  public ChildJvm under(String... command) {
    launcher.addAll(List.of(command));
    return this;
  }

  public ChildJvm option(String... options) {
    this.options.addAll(List.of(options));
    return this;
  }

  /** Sets a system property, or removes it if the value is null. */
  public ChildJvm property(String name, String value) {
    properties.compute(name, (key, old) -> value);
    return this;
  }

  /** Sets an environment variable, or removes it if the value is null. */
  public ChildJvm env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** All that the child finds on its standard input. */
  public ChildJvm input(String input) {
    this.input = input;
    return this;
  }

  public ChildJvm timeout(Duration timeout) {
    this.timeout = timeout;
    return this;
  }

  public ChildJvm directory(Path directory) {
    this.directory = directory;
    return this;
  }

  public ChildJvm javaHome(Path javaHome) {
    this.javaHome = javaHome;
    return this;
  }

  /** For a test of what {@code -Xcheck:jni} itself changes, such as critical sections. */
  public ChildJvm withoutJniChecks() {
    checkJni = false;
    return this;
  }

  /** Waits for the child. Fails if it runs out of time, or if {@code -Xcheck:jni} warns. */
  public Result run() {
    try {
      StringWriter text = new StringWriter();
      Ending ending = supervise(reader -> reader.transferTo(text), () -> 0);
      String output = text.toString();
      if (ending.timedOut()) {
        throw new AssertionError("The child JVM ran past " + timeout + ":\n" + output);
      }
      if (isJniWarning(output)) {
        throw new AssertionError("-Xcheck:jni warned in the child JVM:\n" + output);
      }
      return new Result(ending.exitCode(), SIGNAL_REMARKS.matcher(output).replaceAll(""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted while waiting for the child JVM", e);
    }
  }

  /**
   * Runs the child to its end, while the listener reads on another thread. The timeout starts again
   * whenever {@code progress} changes. The child never outlives this call.
   */
  public Ending supervise(Listener listener, LongSupplier progress)
      throws IOException, InterruptedException {
    Process process = builder().start();
    try {
      FutureTask<Void> conversation = new FutureTask<>(() -> converse(process, listener));
      Thread thread = new Thread(conversation, "child JVM " + process.pid());
      thread.setDaemon(true);
      thread.start();
      boolean timedOut = !awaitExit(process, progress, conversation);
      if (timedOut) {
        dumpThreads(process);
        kill(process);
      }
      conversation.get(DRAIN_SECONDS, TimeUnit.SECONDS);
      return new Ending(process.exitValue(), timedOut);
    } catch (ExecutionException e) {
      throw new IOException("Cannot read the child JVM", e.getCause());
    } catch (TimeoutException e) {
      throw new IOException("The child JVM has ended, but its output is still open", e);
    } finally {
      kill(process);
    }
  }

  private Void converse(Process process, Listener listener) throws IOException {
    try (Writer writer = process.outputWriter(UTF_8)) {
      writer.write(input);
    }
    try (BufferedReader output = process.inputReader(UTF_8)) {
      listener.read(output);
    }
    return null;
  }

  private boolean awaitExit(Process process, LongSupplier progress, Future<Void> conversation)
      throws InterruptedException, ExecutionException {
    long seen = progress.getAsLong();
    long since = System.nanoTime();
    while (!process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      if (conversation.isDone()) {
        conversation.get(); // Throws what the listener threw.
      }
      long latest = progress.getAsLong();
      if (latest != seen) {
        seen = latest;
        since = System.nanoTime();
      } else if (System.nanoTime() - since > timeout.toNanos()) {
        return false;
      }
    }
    return true;
  }

  private List<String> javaCommand() {
    List<String> command = new ArrayList<>();
    command.add(javaHome.resolve("bin").resolve("java").toString());
    command.addAll(List.of("-ea", "--enable-native-access=ALL-UNNAMED", "-XX:-UsePerfData"));
    command.addAll(List.of("-XX:-CreateCoredumpOnCrash", "-Dfile.encoding=UTF-8"));
    command.add("-XX:ErrorFile=" + TestPaths.build().resolve("hs_err_pid%p.log"));
    if (checkJni) {
      command.add("-Xcheck:jni");
    }
    properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.add("-Dcu4j.test.root=" + TestPaths.root());
    command.addAll(options);
    return command;
  }

  private ProcessBuilder builder() {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(program == null ? javaCommand() : List.of(program.toString()));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    // Java can name files outside ASCII only in a UTF-8 locale.
    builder.environment().put("LC_ALL", "C.UTF-8");
    environment.forEach((name, value) -> builder.environment().compute(name, (key, old) -> value));
    return directory == null ? builder : builder.directory(directory.toFile());
  }

  public static boolean isJniWarning(String output) {
    return JNI_WARNING.matcher(output).find();
  }

  /** Gives a JVM that hangs a moment to print where it is. */
  private static void dumpThreads(Process process) throws InterruptedException {
    try {
      new ProcessBuilder("sh", "-c", "kill -QUIT " + process.pid()).start().waitFor();
      process.waitFor(1, TimeUnit.SECONDS);
    } catch (IOException e) {
      System.err.println("No thread dump: " + e.getMessage());
    }
  }

  private static void kill(Process process) throws InterruptedException {
    if (process.isAlive()) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      // Through the handle, since Process would close the output that is still being read.
      process.toHandle().destroyForcibly();
      process.waitFor();
    }
  }
}
