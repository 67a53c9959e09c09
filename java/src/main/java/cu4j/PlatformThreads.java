package cu4j;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Our own threads. A context is current on an OS thread, and a virtual thread may move to another
 * wherever it blocks, so its driver calls run here. That also frees its carrier during a wait.
 */
final class PlatformThreads {
  private static final int MAX_CALLERS = 64;
  private static final int IDLE_SECONDS = 2;
  private static final MethodHandle IS_VIRTUAL = findIsVirtual();

  private PlatformThreads() {}

  static boolean onVirtualThread() {
    try {
      return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
    } catch (Throwable e) {
      throw new LinkageError("Thread.isVirtual failed", e);
    }
  }

  /** Runs the work on one OS thread from start to end: this one, unless it is virtual. */
  static <T> T callUnmoved(Supplier<T> work) {
    return onVirtualThread() ? call(work) : work.get();
  }

  /** Runs the work on a platform thread, and waits for it even if interrupted. */
  static <T extends @Nullable Object> T call(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, Pools.CALLERS).join();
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

  /** Runs work that may lead to user code, which may block for as long as it likes. */
  static void complete(Runnable work) {
    Pools.COMPLETIONS.execute(work);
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

  /** Made on first use. Idle threads exit, so that they never pin a class loader. */
  private static final class Pools {
    static final Executor CALLERS = callers();
    static final Executor COMPLETIONS =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            daemons("cu4j-completion"));

    private static Executor callers() {
      ThreadPoolExecutor pool =
          new ThreadPoolExecutor(
              MAX_CALLERS,
              MAX_CALLERS,
              IDLE_SECONDS,
              TimeUnit.SECONDS,
              new LinkedBlockingQueue<>(),
              daemons("cu4j-caller"));
      pool.allowCoreThreadTimeOut(true);
      return pool;
    }

    private static ThreadFactory daemons(String name) {
      return work -> {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        return thread;
      };
    }
  }
}
