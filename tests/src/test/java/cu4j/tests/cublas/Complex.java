package cu4j.tests.cublas;

/** The CPU reference computes in these, whatever the routine's precision. */
record Complex(double re, double im) {
  static final Complex ZERO = of(0);
  static final Complex ONE = of(1);

  static Complex of(double real) {
    return new Complex(real, 0);
  }

  Complex plus(Complex other) {
    return new Complex(re + other.re, im + other.im);
  }

  Complex minus(Complex other) {
    return new Complex(re - other.re, im - other.im);
  }

  Complex times(Complex other) {
    return new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
  }

  Complex over(Complex other) {
    return times(other.conjugate()).times(of(1 / (other.abs() * other.abs())));
  }

  Complex conjugate() {
    return new Complex(re, -im);
  }

  double abs() {
    return Math.hypot(re, im);
  }

  /** What BLAS means by the magnitude in asum and amax. */
  double sumOfParts() {
    return Math.abs(re) + Math.abs(im);
  }
}
