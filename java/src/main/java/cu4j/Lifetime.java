package cu4j;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Supplier;

/**
 * Knows the calls that are using something. Closing refuses new ones, and whoever leaves last
 * releases it, so a close never waits for a call and never pulls anything from under one.
 *
 * <p>Most calls count themselves in. A launch uses {@link LaunchHolds} instead.
 */
final class Lifetime {
  private static final int CLOSED = Integer.MIN_VALUE;
  private static final int RELEASED = -1;
  private static final AtomicIntegerFieldUpdater<Lifetime> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Lifetime.class, "state");

  /** The count of users, with CLOSED's bit once it is closed. */
  private volatile int state;

  private final Supplier<String> description;
  private final Runnable release;

  Lifetime(Supplier<String> description, Runnable release) {
    this.description = description;
    this.release = release;
  }

  boolean isClosed() {
    return state < 0;
  }

  void checkOpen() {
    if (isClosed()) {
      throw closed();
    }
  }

  void enter() {
    if (!tryEnter()) {
      throw closed();
    }
  }

  boolean tryEnter() {
    for (int users = state; users >= 0; users = state) {
      if (STATE.compareAndSet(this, users, users + 1)) {
        return true;
      }
    }
    return false;
  }

  void exit() {
    if (STATE.decrementAndGet(this) == CLOSED) {
      releaseIfUnused();
    }
  }

  void close() {
    STATE.getAndUpdate(this, users -> users | CLOSED);
    releaseIfUnused();
  }

  /** Closes what belongs to a Gpu that is being released, and so can be in no launch. */
  void closeWithGpu() {
    STATE.getAndUpdate(this, users -> users | CLOSED);
    releaseIfUncounted();
  }

  void releaseIfUnused() {
    if (state == CLOSED && !LaunchHolds.include(this)) {
      releaseIfUncounted();
    }
  }

  /** Tells whether something closed has been released, by now or by this call. */
  boolean tryRelease() {
    releaseIfUnused();
    return state == RELEASED;
  }

  private void releaseIfUncounted() {
    if (STATE.compareAndSet(this, CLOSED, RELEASED)) {
      release.run();
    }
  }

  private IllegalStateException closed() {
    return new IllegalStateException(description.get() + " is closed");
  }
}
