package jcuda.runtime;

/** The size of a grid or a block. */
public class dim3 {
  /** The first dimension. */
  public int x;

  /** The second dimension. */
  public int y;

  /** The third dimension. */
  public int z;

  /** Makes a size of 1 x 1 x 1. */
  public dim3() {
    this(1, 1, 1);
  }

  /** Makes this size. */
  public dim3(int x, int y, int z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  @Override
  public String toString() {
    return "dim3[x=" + x + ",y=" + y + ",z=" + z + "]";
  }
}
