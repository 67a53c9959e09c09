package cu4j.internal;

import java.util.function.ToLongFunction;
import jcuda.driver.CUasyncCallback;
import jcuda.driver.CUasyncCallbackHandle;
import jcuda.driver.CUasyncNotificationInfo;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUlogsCallback;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCallback;
import jcuda.nvrtc.nvrtcFlowCallback;

/** Runs programs' callbacks for the driver, which must never see an exception. */
final class Callbacks {
  private Callbacks() {}

  static void host(long id) {
    run(
        id,
        entry -> {
          ((CUhostFn) entry.value()).call(entry.payload());
          return 0;
        });
  }

  /** Gives the user object's record, which the core then ends. */
  static long destructor(long id) {
    Kept.Entry entry = Kept.get(id);
    host(id);
    Kept.release(id);
    return entry == null ? 0 : entry.owner();
  }

  static void stream(long id, CUstream stream, int status) {
    run(
        id,
        entry -> {
          ((CUstreamCallback) entry.value()).call(stream, status, entry.payload());
          return 0;
        });
  }

  static void log(long id, int level, String message) {
    run(
        id,
        entry -> {
          ((CUlogsCallback) entry.value()).call(entry.payload(), level, message);
          return 0;
        });
  }

  static void notification(long id, CUasyncNotificationInfo info, CUasyncCallbackHandle handle) {
    run(
        id,
        entry -> {
          ((CUasyncCallback) entry.value()).call(info, entry.payload(), handle);
          return 0;
        });
  }

  static long flow(long id) {
    return run(id, entry -> ((nvrtcFlowCallback) entry.value()).call(entry.payload()));
  }

  private static long run(long id, ToLongFunction<Kept.Entry> callback) {
    Kept.Entry entry = Kept.get(id);
    if (entry == null) {
      return 0;
    }
    if (entry.how() == Kept.UNTIL_RUN) {
      Kept.release(id);
    }
    try {
      return callback.applyAsLong(entry);
    } catch (Throwable thrown) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
      return 0;
    }
  }
}
