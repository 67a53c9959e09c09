package cu4j;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The last use of one allocation on each stream that has had work on it. */
final class Uses {
  /** On one stream. */
  static final class Use {
    private static final AtomicLongFieldUpdater<Use> EPOCH =
        AtomicLongFieldUpdater.newUpdater(Use.class, "epoch");

    private final Timeline timeline;
    private volatile long epoch;
    private volatile Point[] followedUploads = NONE;

    private Use(Timeline timeline, long epoch) {
      this.timeline = timeline;
      this.epoch = epoch;
    }

    void stamp(long later) {
      if (epoch < later) {
        EPOCH.accumulateAndGet(this, later, Math::max);
      }
    }
  }

  private static final Point[] NONE = {};
  private static final int FIRST_SWEEP = 8;

  /** On the stream that the memory was allocated on. */
  private final Use home;

  private volatile @Nullable Map<Timeline, Use> others;
  private int nextSweep = FIRST_SWEEP;

  /** Uploads that have returned to their callers, and that every stream must therefore follow. */
  private volatile Point[] uploads = NONE;

  /** Whether other code has the address, so that any work on these streams may be a use. */
  volatile boolean unseen;

  Uses(Point allocated) {
    home = new Use(allocated.timeline(), allocated.epoch());
  }

  /** Orders the work that an operation is queuing, and gives the use to stamp afterwards. */
  Use by(Operation operation) {
    Use use = on(operation.timeline);
    if (use == null) {
      operation.follow(end(home));
      use = add(operation.timeline);
    }
    Point[] staged = uploads;
    if (use.followedUploads != staged) {
      operation.follow(Arrays.asList(staged));
      use.followedUploads = staged;
    }
    return use;
  }

  /** Whether {@link #by} would have nothing to order on that stream. */
  boolean areFollowedOn(Timeline timeline) {
    Use use = on(timeline);
    return use != null && use.followedUploads == uploads;
  }

  /** Notes more work on a stream, if that has had any. */
  void stamp(Timeline timeline, long epoch) {
    Use use = on(timeline);
    if (use != null) {
      use.stamp(epoch);
    }
  }

  private @Nullable Use on(Timeline timeline) {
    if (home.timeline == timeline) {
      return home;
    }
    Map<Timeline, Use> known = others;
    return known == null ? null : known.get(timeline);
  }

  private synchronized Use add(Timeline timeline) {
    Map<Timeline, Use> known = others;
    if (known == null) {
      known = new ConcurrentHashMap<>();
      others = known;
    } else if (known.size() >= nextSweep) {
      known.keySet().removeIf(Timeline::hasEnded);
      nextSweep = FIRST_SWEEP + 2 * known.size();
    }
    return known.computeIfAbsent(timeline, unused -> new Use(timeline, 0));
  }

  boolean include(Timeline timeline) {
    return on(timeline) != null;
  }

  synchronized void addUpload(Point upload) {
    Point[] kept = new Point[uploads.length + 1];
    int count = 0;
    for (Point earlier : uploads) {
      boolean implied =
          earlier.timeline() == upload.timeline() && earlier.epoch() <= upload.epoch();
      if (!implied && !earlier.isDone()) {
        kept[count++] = earlier;
      }
    }
    kept[count++] = upload;
    uploads = count == kept.length ? kept : Arrays.copyOf(kept, count);
  }

  void awaitUploads() {
    for (Point upload : uploads) {
      upload.await();
    }
  }

  /** Gives a new list of the last uses that are not known to be done, one for each stream. */
  List<Point> pending() {
    List<Point> pending = new ArrayList<>(2);
    addIfPending(home, pending);
    Map<Timeline, Use> known = others;
    if (known != null) {
      known.values().forEach(use -> addIfPending(use, pending));
    }
    return pending;
  }

  private void addIfPending(Use use, List<Point> pending) {
    Point end = end(use);
    if (!end.isDone()) {
      pending.add(end);
    }
  }

  private Point end(Use use) {
    return unseen ? use.timeline.now() : new Point(use.timeline, use.epoch);
  }
}
