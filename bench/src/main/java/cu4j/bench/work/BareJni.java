package cu4j.bench.work;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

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

  private static native long allocate(long bytes, long stream);

  private static native int free(long memory, long stream);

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
  public void launch4Garbage(Blackhole sink) {
    for (int i = 0; i < batch; i++) {
      sink.consume(fourArguments(i));
      check(launch(empty4, rawStream, i, rawDevice));
    }
  }

  @Benchmark
  public void launch12Garbage(Blackhole sink) {
    for (int i = 0; i < batch; i++) {
      sink.consume(twelveArguments(i));
      check(launch(empty12, rawStream, i, rawDevice));
    }
  }
}
