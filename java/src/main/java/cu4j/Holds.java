package cu4j;

import java.util.Arrays;

/** What must stay open until one call returns. */
class Holds implements AutoCloseable {
  private static final Lifetime[] NONE = {};

  private Lifetime[] held = NONE;
  private int count;

  final void hold(Lifetime lifetime) {
    if (!tryHold(lifetime)) {
      lifetime.checkOpen();
    }
  }

  /** Returns false for what is closed. */
  final boolean tryHold(Lifetime lifetime) {
    if (count == held.length) {
      held = Arrays.copyOf(held, 2 * count + 4);
    }
    if (!lifetime.tryEnter()) {
      return false;
    }
    held[count++] = lifetime;
    return true;
  }

  final boolean tryHoldAll(Lifetime[] lifetimes) {
    for (Lifetime lifetime : lifetimes) {
      if (!tryHold(lifetime)) {
        return false;
      }
    }
    return true;
  }

  /** Releases what was closed meanwhile, which may wait. So never call it in a context. */
  @Override
  public final void close() {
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
