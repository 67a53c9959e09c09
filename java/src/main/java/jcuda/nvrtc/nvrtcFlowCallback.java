package jcuda.nvrtc;

import org.jspecify.annotations.Nullable;

/** Lets a program cancel a compilation. */
@FunctionalInterface
public interface nvrtcFlowCallback {
  /** Gives 1 to cancel, and 0 to go on. */
  int call(@Nullable Object payload);
}
