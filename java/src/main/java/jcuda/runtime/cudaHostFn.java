package jcuda.runtime;

import org.jspecify.annotations.Nullable;

/** A function for {@link JCuda#cudaLaunchHostFunc}. It may not call CUDA. */
@FunctionalInterface
public interface cudaHostFn {
  /** Runs on a thread of the driver's, in the stream's order. */
  void call(@Nullable Object userData);
}
