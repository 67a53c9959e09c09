package cu4j;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A limited share of our own threads. A context is current on an OS thread, and a virtual thread
 * may move to another wherever it blocks, so its driver calls run here. That also frees its carrier
 * during a wait.
 */
final class PlatformThreads {
  /** For the calls that wait for no stream in particular. */
  static final PlatformThreads SHARED = new PlatformThreads(64);

  private static final int WAITERS = 8;
  private static final int IDLE_SECONDS = 2;
  private static final MethodHandle IS_VIRTUAL = findIsVirtual();

  /** Idle threads exit, so that they never pin a class loader. */
  private static final Executor POOL =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          PlatformThreads::newDaemon);

  private final Queue<Runnable> queued = new ArrayDeque<>(0);
  private int spare;

  private PlatformThreads(int limit) {
    spare = limit;
  }

  /** Makes a share for those who wait for one thing, so that they hold nobody else up. */
  static PlatformThreads forWaiters() {
    return new PlatformThreads(WAITERS);
  }

  static boolean onVirtualThread() {
    try {
      return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
    } catch (Throwable e) {
      throw new LinkageError("Thread.isVirtual failed", e);
    }
  }

  /** Runs work that may lead to user code, which may block for as long as it likes. */
  static void complete(Runnable work) {
    POOL.execute(work);
  }

  /**
   * Runs the work on one OS thread from start to end: this one, unless it is virtual. An interrupt
   * does not end the wait.
   */
  <T extends @Nullable Object> T call(Supplier<T> work) {
    if (!onVirtualThread()) {
      return work.get();
    }
    try {
      return CompletableFuture.supplyAsync(work, this::submit).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        failure.addSuppressed(new Exception("Called from " + Thread.currentThread()));
        throw failure;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  private synchronized void submit(Runnable work) {
    if (spare > 0) {
      POOL.execute(() -> drain(work));
      spare--;
    } else {
      queued.add(work);
    }
  }

  private void drain(Runnable first) {
    for (Runnable work = first; work != null; work = nextOrLeave()) {
      work.run();
    }
  }

  private synchronized @Nullable Runnable nextOrLeave() {
    if (queued.isEmpty()) {
      spare++;
    }
    return queued.poll();
  }

  private static MethodHandle findIsVirtual() {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
    } catch (ReflectiveOperationException e) {
      return MethodHandles.dropArguments(
          MethodHandles.constant(boolean.class, false), 0, Thread.class);
    }
  }

  private static Thread newDaemon(Runnable work) {
    Thread thread = new Thread(null, work, "cu4j-worker", 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
