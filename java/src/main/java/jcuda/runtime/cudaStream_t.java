package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUstream;

/** The runtime's name for a {@link CUstream}. */
public class cudaStream_t extends NativePointerObject {
  /** Makes a handle that refers to nothing yet. */
  public cudaStream_t() {}

  /** Refers to the same object as the driver's handle, and owns nothing. */
  public cudaStream_t(CUstream other) {
    super(other);
  }
}
