package cu4j;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Counts the calls that are using something. Closing refuses new ones, and whoever leaves last
 * releases it, so a close never waits for a call and never pulls anything from under one.
 */
final class Lifetime {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final AtomicInteger state = new AtomicInteger();
  private final Supplier<String> description;
  private final Runnable release;

  Lifetime(Supplier<String> description, Runnable release) {
    this.description = description;
    this.release = release;
  }

  void enter() {
    if (!tryEnter()) {
      throw new IllegalStateException(description.get() + " is closed");
    }
  }

  boolean tryEnter() {
    for (int users = state.get(); users >= 0; users = state.get()) {
      if (state.compareAndSet(users, users + 1)) {
        return true;
      }
    }
    return false;
  }

  void exit() {
    if (state.decrementAndGet() == CLOSED) {
      release.run();
    }
  }

  void close() {
    if (state.getAndUpdate(users -> users | CLOSED) == 0) {
      release.run();
    }
  }
}
