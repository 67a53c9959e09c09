package jcuda;

/** A complex number in double precision, with the arithmetic of {@code cuComplex.h}. */
public class cuDoubleComplex {
  /** The real part. */
  public double x;

  /** The imaginary part. */
  public double y;

  private cuDoubleComplex(double x, double y) {
    this.x = x;
    this.y = y;
  }

  /** The number {@code r + i * sqrt(-1)}. */
  public static cuDoubleComplex cuCmplx(double r, double i) {
    return new cuDoubleComplex(r, i);
  }

  /** The real part of {@code x}. */
  public static double cuCreal(cuDoubleComplex x) {
    return x.x;
  }

  /** The imaginary part of {@code x}. */
  public static double cuCimag(cuDoubleComplex x) {
    return x.y;
  }

  /** The conjugate of {@code x}. */
  public static cuDoubleComplex cuConj(cuDoubleComplex x) {
    return cuCmplx(x.x, -x.y);
  }

  /** The sum {@code x + y}. */
  public static cuDoubleComplex cuCadd(cuDoubleComplex x, cuDoubleComplex y) {
    return cuCmplx(x.x + y.x, x.y + y.y);
  }

  /** The product {@code x * y}. */
  public static cuDoubleComplex cuCmul(cuDoubleComplex x, cuDoubleComplex y) {
    return cuCmplx(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
  }

  /** The quotient {@code x / y}, scaled so that the square of {@code y} cannot overflow. */
  public static cuDoubleComplex cuCdiv(cuDoubleComplex x, cuDoubleComplex y) {
    double scale = Math.max(Math.abs(y.x), Math.abs(y.y));
    cuDoubleComplex divisor = cuCmplx(y.x / scale, y.y / scale);
    cuDoubleComplex product = cuCmul(cuCmplx(x.x / scale, x.y / scale), cuConj(divisor));
    double norm = divisor.x * divisor.x + divisor.y * divisor.y;
    return cuCmplx(product.x / norm, product.y / norm);
  }

  /** The magnitude of {@code x}. */
  public static double cuCabs(cuDoubleComplex x) {
    return Math.hypot(x.x, x.y);
  }

  @Override
  public String toString() {
    return "(" + x + "," + y + ")";
  }
}
