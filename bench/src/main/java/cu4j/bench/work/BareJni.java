package cu4j.bench.work;

import jcuda.Pointer;
import org.openjdk.jmh.annotations.Benchmark;

/** JNI calls with no checks: the floor for any JNI binding. */
public class BareJni extends RawTrial {
  static {
    System.load(System.getProperty("cu4j.bench.bareJni"));
    if (!open(DRIVER)) {
      throw new IllegalStateException("Cannot open " + DRIVER);
    }
  }

  private static native boolean open(String driver);

  private static native long getCurrent();

  private static native int record(long event, long stream);

  private static native int launch(long function, long stream, int n, long memory);

  /** The arguments are not read, and are passed so that the JIT must make them. */
  private static native int launchBeside(
      long function, long stream, int n, long memory, Pointer arguments);

  private static native int launchMany(long function, long stream, int count, long memory);

  private static native int allocateAndFreeMany(long bytes, long stream, int count);

  private static native int launchGraphs(long graph, long stream, int count);

  private static native long allocate(long bytes, long stream);

  private static native int free(long memory, long stream);

  private static native long prepareLibraryWork(String name, long stream);

  private static native void runLibraryWork(long work, int count);

  /** Gives a batch of one of {@link LibraryCalls} as a C loop. It is good until the next. */
  Runnable libraryCallsInC(String method) {
    long work = prepareLibraryWork(method, rawStream);
    return () -> runLibraryWork(work, batch);
  }

  @Benchmark
  public void allocateFromPool() {
    for (int i = 0; i < batch; i++) {
      check(free(allocate(1 << 20, rawStream), rawStream));
    }
  }

  @Benchmark
  public void ctxGetCurrent() {
    for (int i = 0; i < batch; i++) {
      getCurrent();
    }
  }

  @Benchmark
  public void eventRecord() {
    for (int i = 0; i < batch; i++) {
      check(record(rawEvent, rawStream));
    }
  }

  @Benchmark
  public void launch4() {
    for (int i = 0; i < batch; i++) {
      check(launch(empty4, rawStream, i, rawDevice));
    }
  }

  @Benchmark
  public void launch12() {
    for (int i = 0; i < batch; i++) {
      check(launch(empty12, rawStream, i, rawDevice));
    }
  }

  /** With the garbage of JCuda's arguments, which no binding can spare its caller. */
  @Benchmark
  public void launch4Garbage() {
    for (int i = 0; i < batch; i++) {
      check(launchBeside(empty4, rawStream, i, rawDevice, fourArguments(i)));
    }
  }

  @Benchmark
  public void launch12Garbage() {
    for (int i = 0; i < batch; i++) {
      check(launchBeside(empty12, rawStream, i, rawDevice, twelveArguments(i)));
    }
  }

  void launch4InC() {
    check(launchMany(empty4, rawStream, batch, rawDevice));
  }

  void launch12InC() {
    check(launchMany(empty12, rawStream, batch, rawDevice));
  }

  void launchGraph(long graph) {
    for (int i = 0; i < batch; i++) {
      check(launchGraphs(graph, rawStream, 1));
    }
  }

  void launchGraphInC(long graph) {
    check(launchGraphs(graph, rawStream, batch));
  }

  void allocateFromPoolInC() {
    check(allocateAndFreeMany(1 << 20, rawStream, batch));
  }
}
