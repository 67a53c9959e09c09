package cu4j;

import java.util.Arrays;

/** One call in progress: the stream that it works on, and what must stay open until it returns. */
final class Operation implements AutoCloseable {
  final GpuStream stream;
  private Lifetime[] held = new Lifetime[6];
  private int count;

  Operation(GpuStream stream) {
    this.stream = stream;
  }

  void hold(Lifetime lifetime) {
    if (count == held.length) {
      held = Arrays.copyOf(held, 2 * count);
    }
    lifetime.enter();
    held[count++] = lifetime;
  }

  /** Holds memory that this operation is about to queue work on. */
  void use(Allocation allocation) {
    hold(allocation.lifetime);
    GpuGraph.Needs capture = stream.capture;
    if (capture == null) {
      allocation.noteUseOn(stream);
    } else {
      capture.allocations().add(allocation);
    }
  }

  /** Holds a module whose kernel this operation is about to launch. */
  void use(GpuModule module) {
    hold(module.lifetime);
    GpuGraph.Needs capture = stream.capture;
    if (capture != null) {
      capture.modules().add(module);
    }
  }

  @Override
  public void close() {
    try {
      while (count > 0) {
        held[--count].exit();
      }
    } finally {
      // Releasing a Gpu throws if its work has failed.
      if (count > 0) {
        close();
      }
    }
  }
}
