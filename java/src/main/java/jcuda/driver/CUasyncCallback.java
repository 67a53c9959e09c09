package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** Hears of a device's asynchronous events. It may not call CUDA. */
@FunctionalInterface
public interface CUasyncCallback {
  /** Gets one notification. */
  void call(
      CUasyncNotificationInfo info, @Nullable Object userData, CUasyncCallbackHandle callback);
}
