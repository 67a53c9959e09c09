package jcuda.runtime;

import org.jspecify.annotations.Nullable;

/** A function for {@link JCuda#cudaStreamAddCallback}. It may not call CUDA. */
@FunctionalInterface
public interface cudaStreamCallback {
  /** Runs on a thread of the driver's, with the {@link cudaError} of the stream's earlier work. */
  void call(@Nullable cudaStream_t stream, int status, @Nullable Object userData);
}
