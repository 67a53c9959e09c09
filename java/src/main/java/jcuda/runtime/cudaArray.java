package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUarray;

/** The runtime's name for a {@link CUarray}. */
public class cudaArray extends NativePointerObject {
  /** Makes a handle that refers to nothing yet. */
  public cudaArray() {}

  /** Refers to the same object as the driver's handle, and owns nothing. */
  public cudaArray(CUarray other) {
    super(other);
  }
}
