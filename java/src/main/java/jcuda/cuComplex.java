package jcuda;

/** A complex number in single precision, with the arithmetic of {@code cuComplex.h}. */
public class cuComplex {
  /** The real part. */
  public float x;

  /** The imaginary part. */
  public float y;

  private cuComplex(float x, float y) {
    this.x = x;
    this.y = y;
  }

  /** The number {@code r + i * sqrt(-1)}. */
  public static cuComplex cuCmplx(float r, float i) {
    return new cuComplex(r, i);
  }

  /** The real part of {@code x}. */
  public static float cuCreal(cuComplex x) {
    return x.x;
  }

  /** The imaginary part of {@code x}. */
  public static float cuCimag(cuComplex x) {
    return x.y;
  }

  /** The conjugate of {@code x}. */
  public static cuComplex cuConj(cuComplex x) {
    return cuCmplx(x.x, -x.y);
  }

  /** The sum {@code x + y}. */
  public static cuComplex cuCadd(cuComplex x, cuComplex y) {
    return cuCmplx(x.x + y.x, x.y + y.y);
  }

  /** The product {@code x * y}. */
  public static cuComplex cuCmul(cuComplex x, cuComplex y) {
    return cuCmplx(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
  }

  /** The quotient {@code x / y}, scaled so that the square of {@code y} cannot overflow. */
  public static cuComplex cuCdiv(cuComplex x, cuComplex y) {
    float scale = Math.max(Math.abs(y.x), Math.abs(y.y));
    cuComplex divisor = cuCmplx(y.x / scale, y.y / scale);
    cuComplex product = cuCmul(cuCmplx(x.x / scale, x.y / scale), cuConj(divisor));
    float norm = divisor.x * divisor.x + divisor.y * divisor.y;
    return cuCmplx(product.x / norm, product.y / norm);
  }

  /** The magnitude of {@code x}. */
  public static float cuCabs(cuComplex x) {
    return (float) Math.hypot(x.x, x.y);
  }

  @Override
  public String toString() {
    return "(" + x + "," + y + ")";
  }
}
