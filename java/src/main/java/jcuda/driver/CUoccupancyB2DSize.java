package jcuda.driver;

/** Gives the dynamic shared memory that a block needs. It may not call CUDA. */
@FunctionalInterface
public interface CUoccupancyB2DSize {
  /** Gives the bytes for a block of this many threads. */
  long call(int blockSize);
}
