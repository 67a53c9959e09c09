package cu4j;

import java.util.Arrays;

/** One call in progress: the stream that it works on, and what must stay open until it returns. */
final class Operation implements AutoCloseable {
  private static final Lifetime[] NONE = {};

  final GpuStream stream;
  private Lifetime[] held = NONE;
  private int count;
  private Lifetime[] published = NONE;
  private int slot;
  private int checked;

  Operation(GpuStream stream) {
    this.stream = stream;
  }

  /**
   * Makes it cheap to hold these, in this order. The first is the Gpu's, and the rest belong to it.
   */
  void expect(Lifetime[] lifetimes) {
    slot = Lifetime.publish(lifetimes);
    if (slot != 0) {
      published = lifetimes;
    }
  }

  void hold(Lifetime lifetime) {
    if (checked < published.length && published[checked] == lifetime) {
      lifetime.checkOpen();
      checked++;
    } else {
      holdByCount(lifetime);
    }
  }

  private void holdByCount(Lifetime lifetime) {
    if (count == held.length) {
      held = Arrays.copyOf(held, 2 * count + 4);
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
    if (count > 0) {
      exitCounted();
    }
    if (slot != 0) {
      Lifetime.withdraw(slot);
      for (Lifetime lifetime : published) {
        if (lifetime.isClosed()) {
          releaseClosed();
          return;
        }
      }
    }
  }

  private void releaseClosed() {
    Lifetime gpu = published[0];
    if (!gpu.tryEnter()) {
      gpu.releaseIfUnused();
      return;
    }
    try {
      Arrays.stream(published).forEach(Lifetime::releaseIfUnused);
    } finally {
      gpu.exit();
    }
  }

  private void exitCounted() {
    try {
      while (count > 0) {
        held[--count].exit();
      }
    } finally {
      // Releasing a Gpu throws if its work has failed.
      if (count > 0) {
        exitCounted();
      }
    }
  }
}
