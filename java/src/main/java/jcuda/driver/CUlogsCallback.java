package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** Hears each line of the driver's log. It may not call CUDA. */
@FunctionalInterface
public interface CUlogsCallback {
  /** Gets one message, with its {@link CUlogLevel}. */
  void call(@Nullable Object userData, int logLevel, String message);
}
