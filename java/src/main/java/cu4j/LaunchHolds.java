package cu4j;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The lifetimes that launches are using. A launch publishes all of its own at once, which takes two
 * atomic writes in all, and none to a cache line that other launches share.
 */
final class LaunchHolds {
  static final int NO_SLOT = 0;

  private static final int SLOTS = 16;
  private static final int SLOTS_APART = 32;
  private static final AtomicReferenceArray<Lifetime @Nullable []> published =
      new AtomicReferenceArray<>((SLOTS + 1) * SLOTS_APART);

  private LaunchHolds() {}

  /**
   * Keeps those that are still open afterwards from being released.
   *
   * @param lifetimes the Gpu's, and then some that belong to it
   * @return the slot to withdraw them from; NO_SLOT if another launch has it, and nothing was done
   */
  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  static int publish(Lifetime[] lifetimes) {
    int slot = (((int) Thread.currentThread().getId() & (SLOTS - 1)) + 1) * SLOTS_APART;
    return published.compareAndSet(slot, null, lifetimes) ? slot : NO_SLOT;
  }

  /** Releases what was closed meanwhile, which may wait. So never call it in a context. */
  static void withdraw(int slot, Lifetime[] lifetimes) {
    published.set(slot, null);
    if (!areOpen(lifetimes)) {
      releaseClosed(lifetimes);
    }
  }

  static boolean areOpen(Lifetime[] lifetimes) {
    for (Lifetime lifetime : lifetimes) {
      if (lifetime.isClosed()) {
        return false;
      }
    }
    return true;
  }

  static boolean include(Lifetime lifetime) {
    for (int slot = SLOTS_APART; slot < published.length(); slot += SLOTS_APART) {
      Lifetime[] lifetimes = published.get(slot);
      for (int i = 0; lifetimes != null && i < lifetimes.length; i++) {
        if (lifetimes[i] == lifetime) {
          return true;
        }
      }
    }
    return false;
  }

  private static void releaseClosed(Lifetime[] lifetimes) {
    Lifetime gpu = lifetimes[0];
    if (!gpu.tryEnter()) {
      gpu.releaseIfUnused();
      return;
    }
    try {
      Arrays.stream(lifetimes).forEach(Lifetime::releaseIfUnused);
    } finally {
      gpu.exit();
    }
  }
}
