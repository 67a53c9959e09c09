package jcuda.jcublas;

/** Hears cuBLAS's log, on the thread that makes the logged call. It may not call CUDA. */
@FunctionalInterface
public interface cublasLogCallback {
  /** Gets one message. */
  void call(String message);
}
