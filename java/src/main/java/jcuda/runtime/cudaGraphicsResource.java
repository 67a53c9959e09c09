package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUgraphicsResource;

/** The runtime's name for a {@link CUgraphicsResource}. */
public class cudaGraphicsResource extends NativePointerObject {
  /** Makes a handle that refers to nothing yet. */
  public cudaGraphicsResource() {}

  /** Refers to the same object as the driver's handle, and owns nothing. */
  public cudaGraphicsResource(CUgraphicsResource other) {
    super(other);
  }
}
