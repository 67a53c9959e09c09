package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** A function that the driver runs on a thread of its own. It may not call CUDA. */
@FunctionalInterface
public interface CUhostFn {
  /** Runs the function. What it throws goes to the uncaught-exception handler. */
  void call(@Nullable Object userData);
}
