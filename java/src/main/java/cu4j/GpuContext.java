package cu4j;

import static java.util.Objects.requireNonNull;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_PERMITTED;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import cu4j.internal.driver.Driver;
import cu4j.internal.error.Failures;
import cu4j.internal.error.HeldBack;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import org.jspecify.annotations.Nullable;

/** What stands behind a {@link Gpu}: its context, the ways into that, and its shared parts. */
final class GpuContext {
  final CUdevice device;
  final CUcontext handle;
  final Lifetime lifetime = new Lifetime(() -> "The Gpu", this::release);
  final Children children = new Children();
  final Set<Timeline> timelines = ConcurrentHashMap.newKeySet();
  final LentAddresses lent = new LentAddresses();
  final Recycler recycler;
  final Waits waits;
  final Watcher watcher;
  final DevicePool pool;
  final HostPool hostPool;
  final Staging staging;

  /** Frees memory whose work is done, and so never waits. */
  final Timeline idle;

  /** Waits for other streams, to free memory whose uses we cannot see. */
  final Timeline housekeeping;

  /** Whether a wait has failed, after which an ended stream may not have done its work. */
  volatile boolean hasFailed;

  /**
   * Whether the driver takes a launch's context from its stream, which saves switching to it.
   * NVIDIA promises that only for library kernels, so the first launch that shows otherwise clears
   * this. With cu4j.sync, a launch that reports a failure may have run, and cannot be tried again.
   */
  volatile boolean launchesNeedNoSwitch = !Boolean.getBoolean("cu4j.sync");

  private final boolean retained;
  private final Scope mainScope;
  private final AtomicInteger backgroundTasks = new AtomicInteger();

  @SuppressWarnings("ThreadLocalUsage") // An entry is null outside its scope.
  private final ThreadLocal<@Nullable Scope> scope = new ThreadLocal<>();

  /** While this is zero, no thread needs to look at its scope. */
  private final AtomicInteger openScopes = new AtomicInteger();

  /** Takes over a retained primary context, or borrows any other. */
  GpuContext(CUdevice device, CUcontext handle, boolean retained) {
    this.device = device;
    this.handle = handle;
    this.retained = retained;
    recycler = new Recycler(this);
    waits = new Waits(this);
    watcher = new Watcher(this);
    pool = new DevicePool(this);
    hostPool = new HostPool(this);
    staging = new Staging(this);
    try {
      idle = newOwnTimeline();
      housekeeping = newOwnTimeline();
      mainScope = new Scope(GpuStream.create(this, false), null, List.of());
    } catch (RuntimeException e) {
      releaseParts();
      throw e;
    }
  }

  private Timeline newOwnTimeline() {
    Timeline timeline = new Timeline(this, recycler.createStream(CU_STREAM_NON_BLOCKING));
    timelines.add(timeline);
    return timeline;
  }

  /** Tells where the calling thread's work goes. */
  Scope scope() {
    Scope own = openScopes.get() == 0 ? null : scope.get();
    return own == null ? mainScope : own;
  }

  /** Gives the calling thread another scope while the work runs. */
  void within(Scope inner, Runnable work) {
    try (Holds holds = new Holds()) {
      holds.hold(lifetime);
      holds.hold(inner.stream().lifetime);
      Scope outer = scope.get();
      scope.set(inner);
      openScopes.incrementAndGet();
      try {
        work.run();
      } finally {
        openScopes.decrementAndGet();
        scope.set(outer);
      }
    }
  }

  /**
   * Runs work that does not block, for a caller that keeps the Gpu open. A context is current on an
   * OS thread, so a virtual thread stays on its carrier meanwhile.
   */
  void inContext(Runnable work) {
    if (PlatformThreads.onVirtualThread()) {
      Driver.runPinned(() -> switchFor(work));
    } else {
      switchFor(work);
    }
  }

  /** As {@link #inContext}, for one call that must succeed. */
  void require(IntSupplier call) {
    inContext(() -> Failures.require(call.getAsInt()));
  }

  /** As {@link #inContext}, for work that may block. A virtual thread hands it over. */
  void blocking(Runnable work) {
    PlatformThreads.SHARED.call(
        () -> {
          switchFor(work);
          return this;
        });
  }

  /**
   * The callers that queue work have sent a step's launches. Others may hold locks, and must not.
   */
  private void switchFor(Runnable work) {
    HeldBack step = HeldBack.pause();
    try {
      Failures.require(Driver.cuCtxPushCurrent(handle));
      try {
        work.run();
      } finally {
        Driver.cuCtxPopCurrent(null);
      }
    } finally {
      HeldBack.resume(step);
    }
  }

  /** Does something in the context that may block, and that queues no work of ours. */
  void run(Consumer<Operation> work) {
    try (Operation operation = Operation.recordable(this)) {
      blocking(() -> work.accept(operation));
    }
  }

  /** As {@link #run}, with a result. */
  <T> T call(Function<Operation, T> work) {
    AtomicReference<T> result = new AtomicReference<>();
    run(operation -> result.set(work.apply(operation)));
    return requireNonNull(result.get());
  }

  /** As {@link #run}, for one call that does not block and must succeed. */
  void ask(IntSupplier call) {
    try (Holds holds = new Holds()) {
      holds.hold(lifetime);
      require(call);
    }
  }

  /** Runs a task that the Gpu's release waits for, and then one that it does not. */
  void inBackground(Runnable task, Runnable then) {
    Runnable both =
        () -> {
          try {
            task.run();
          } finally {
            backgroundTasks.decrementAndGet();
            then.run();
          }
        };
    backgroundTasks.incrementAndGet();
    try {
      PlatformThreads.complete(both);
    } catch (OutOfMemoryError e) {
      backgroundTasks.decrementAndGet();
      throw e;
    }
  }

  /** Registers something whose release runs in the context, and may block. */
  Lifetime adopt(Supplier<String> description, IntSupplier release) {
    return children.add(
        description,
        true,
        () -> quietly(() -> blocking(() -> Failures.require(release.getAsInt()))));
  }

  /**
   * Releases something, and reports no error: one can only come from a lost context, which has
   * freed everything, and which other calls report. A driver's callback may not call CUDA, so from
   * one the release starts again on another thread.
   */
  void quietly(Runnable release) {
    if (codeOf(release) == CUDA_ERROR_NOT_PERMITTED) {
      inBackground(() -> codeOf(release), () -> {});
    }
  }

  /** As {@link #quietly}, for a release that follows a wait, whether or not that fails. */
  void waitAndRelease(Runnable wait, Runnable release) {
    if (codeOf(wait) != CUDA_ERROR_NOT_PERMITTED) {
      quietly(release);
    } else {
      inBackground(() -> waitAndRelease(wait, release), () -> {});
    }
  }

  private static int codeOf(Runnable work) {
    try {
      work.run();
      return CUDA_SUCCESS;
    } catch (CudaException e) {
      return e.getCode();
    }
  }

  /** Closes a child, unless the Gpu is closed and so sees to that itself. */
  void close(Lifetime child) {
    try {
      HeldBack.sendNow();
    } finally {
      closeUnlessGpuIs(child);
    }
  }

  private void closeUnlessGpuIs(Lifetime child) {
    if (lifetime.tryEnter()) {
      try {
        child.close();
      } finally {
        lifetime.exit();
      }
    }
  }

  PoolUsage usage(Memory memory) {
    try (Holds holds = new Holds()) {
      holds.hold(lifetime);
      if (memory == Memory.DEVICE && pool.exists()) {
        return pool.usage();
      }
      PoolUsage own = hostPool.usage(memory);
      return new PoolUsage(
          own.inUse(), own.kept() + (memory == Memory.PINNED ? staging.bytes() : 0));
    }
  }

  /** The end of all that each of our streams has now. */
  List<Point> everything() {
    List<Point> ends = new ArrayList<>();
    timelines.forEach(timeline -> ends.add(timeline.now()));
    return ends;
  }

  /** Waits for our streams. Unlike cuCtxSynchronize, this spoils no other thread's capture. */
  void awaitAll() {
    List<Point> ends = everything();
    // Marking first keeps out the work that is queued during the waits.
    ends.removeIf(Point::poll);
    ends.forEach(Point::await);
  }

  /** As {@link #awaitAll}, and returns the first error's code. */
  int synchronize() {
    return codeOf(this::awaitAll);
  }

  private void release() {
    int entered = codeOf(() -> inContext(() -> {}));
    if (entered == CUDA_ERROR_NOT_PERMITTED) {
      PlatformThreads.complete(this::release);
      return;
    }
    try {
      // Work that failed with nobody waiting for it would otherwise fail in silence.
      if (entered == CUDA_SUCCESS) {
        awaitAll();
      }
    } finally {
      releaseParts();
    }
  }

  private void releaseParts() {
    drain();
    children.closeAll();
    pool.freeSpares();
    synchronize();
    drain();
    timelines.forEach(timeline -> timeline.reached(Long.MAX_VALUE));
    hostPool.freeSpares();
    quietly(
        () ->
            blocking(
                () -> {
                  timelines.forEach(timeline -> Driver.cuStreamDestroy(timeline.route.raw()));
                  staging.destroy();
                  recycler.destroy();
                }));
    pool.destroy();
    if (retained) {
      handle.close();
    }
  }

  private void drain() {
    watcher.drain();
    PlatformThreads.pollUntil(() -> backgroundTasks.get() == 0);
  }
}
