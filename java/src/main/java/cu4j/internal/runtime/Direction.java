package cu4j.internal.runtime;

import jcuda.runtime.cudaError;
import jcuda.runtime.cudaMemcpyKind;

/** What a cudaMemcpyKind says about the two ends of a copy. */
record Direction(int kind) {
  Direction {
    if (kind < cudaMemcpyKind.cudaMemcpyHostToHost || kind > cudaMemcpyKind.cudaMemcpyDefault) {
      throw new Refusal(
          cudaError.cudaErrorInvalidMemcpyDirection, kind + " is not a cudaMemcpyKind.");
    }
  }

  boolean fromDevice() {
    return kind == cudaMemcpyKind.cudaMemcpyDeviceToHost
        || kind == cudaMemcpyKind.cudaMemcpyDeviceToDevice;
  }

  boolean toDevice() {
    return kind == cudaMemcpyKind.cudaMemcpyHostToDevice
        || kind == cudaMemcpyKind.cudaMemcpyDeviceToDevice;
  }

  void checkArrays(Place dst, Place src, int code) {
    boolean wrong = (dst.array() != null && !toDevice()) || (src.array() != null && !fromDevice());
    if (wrong && kind != cudaMemcpyKind.cudaMemcpyDefault) {
      throw new Refusal(
          code,
          "An array is on the device, and the kind is " + cudaMemcpyKind.stringFor(kind) + ".");
    }
  }
}
