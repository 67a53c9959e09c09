package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUevent;

/** The runtime's name for a {@link CUevent}. */
public class cudaEvent_t extends NativePointerObject {
  /** Makes a handle that refers to nothing yet. */
  public cudaEvent_t() {}

  /** Refers to the same object as the driver's handle, and owns nothing. */
  public cudaEvent_t(CUevent other) {
    super(other);
  }
}
