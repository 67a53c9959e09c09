package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** Runs on a thread of the driver when a stream gets to it. It may not call CUDA. */
@FunctionalInterface
public interface CUstreamCallback {
  /** Gets the stream's status, a {@link CUresult}. */
  void call(CUstream hStream, int status, @Nullable Object userData);
}
