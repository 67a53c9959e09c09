package cu4j;

import static java.util.Objects.requireNonNull;

import cu4j.internal.error.HeldBack;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/** One call in progress. All work reaches a stream through one, but for the plainest launches. */
sealed class Operation extends Holds permits Step.Batch {
  private static final Uses.Use[] NONE = {};

  final Scope scope;
  final GpuStream stream;
  final Timeline timeline;

  /** The driver's stream, while work is being queued. */
  private @Nullable CUstream target;

  private Uses.Use[] uses = NONE;
  private int useCount;

  /** Holds nothing yet. */
  Operation(Scope scope, GpuStream stream) {
    this.scope = scope;
    this.stream = stream;
    timeline = stream.timeline;
  }

  /** Begins work on the current stream that a graph could hold. */
  static Operation recordable(GpuContext context) {
    HeldBack.sendNow();
    Scope scope = context.scope();
    Operation operation = new Operation(scope, scope.stream());
    operation.hold(context.lifetime);
    return operation;
  }

  /** Takes part in work that the caller has begun on a route that it holds, up to endWork. */
  static Operation joining(Scope scope, Timeline.Route route) {
    Operation operation = new Operation(scope, scope.stream());
    operation.target = route.raw();
    return operation;
  }

  /** Begins a call on the current stream that waits, or whose work must run at once. */
  static Operation immediate(GpuContext context, String action) {
    context.scope().beforeImmediate(action);
    return recordable(context);
  }

  /** The same on a given stream. */
  static Operation immediate(GpuStream stream, String action) {
    Scope scope = stream.context.scope();
    scope.beforeImmediate(action);
    Operation operation = new Operation(scope, stream);
    operation.hold(stream.context.lifetime);
    if (!operation.tryHold(stream.lifetime)) {
      operation.close();
      stream.lifetime.checkOpen();
    }
    return operation;
  }

  /**
   * Makes driver calls that queue work and do not block, in the context and on this thread.
   *
   * @return the point at which that work is done; meaningless in a capture
   */
  Point queue(Consumer<CUstream> work) {
    HeldBack.sendNow();
    Timeline.Route route = timeline.enterRoute();
    try {
      stream.context.inContext(() -> queueOn(route, work));
      return timeline.latest();
    } finally {
      route.lifetime().exit();
    }
  }

  /** As {@link #queue}, for calls that may block until the stream has done its earlier work. */
  Point queueBlocking(Consumer<CUstream> work) {
    HeldBack.sendNow();
    if (PlatformThreads.onVirtualThread()) {
      // So that a slow stream ties up none of the threads that all streams share.
      timeline.end().await();
    }
    return PlatformThreads.SHARED.call(() -> queue(work));
  }

  private void queueOn(Timeline.Route route, Consumer<CUstream> work) {
    try {
      work.accept(startWork(route));
    } finally {
      endWork();
    }
  }

  private CUstream startWork(Timeline.Route route) {
    Capture capture = scope.capture();
    if (capture == null) {
      timeline.markIfDue();
    }
    CUstream raw = capture == null ? route.raw() : capture.target();
    target = raw;
    return raw;
  }

  /** The epoch is read after the driver's calls, so any mark that closes it follows their work. */
  void endWork() {
    target = null;
    if (scope.capture() == null) {
      long epoch = timeline.noteWork();
      while (useCount > 0) {
        uses[--useCount].stamp(epoch);
      }
    }
  }

  /** Holds memory that this operation is about to queue work on. */
  void use(Allocation allocation) {
    hold(allocation.lifetime);
    useHeld(allocation);
  }

  /** As {@link #use(Allocation)}, for memory that the caller holds, even if it is closed since. */
  void useHeld(Allocation allocation) {
    Capture capture = scope.capture();
    if (capture != null) {
      capture.needs.allocations().add(allocation);
      return;
    }
    if (useCount == uses.length) {
      uses = Arrays.copyOf(uses, 2 * useCount + 4);
    }
    Uses.Use use = allocation.uses.by(this);
    uses[useCount++] = use;
  }

  /** Holds a module whose kernel this operation is about to launch. */
  void use(GpuModule module) {
    hold(module.lifetime);
    Capture capture = scope.capture();
    if (capture != null) {
      capture.needs.modules().add(module);
    }
  }

  /** Makes the work being queued follow a point, with no wait on the host. */
  void follow(Point point) {
    if (point.timeline() != timeline) {
      point.orderBefore(stream.context, requireNonNull(target));
    }
  }

  void follow(List<Point> points) {
    for (Point point : points) {
      follow(point);
    }
  }
}
