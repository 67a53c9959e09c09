package cu4j.tests.cublas;

import static cu4j.tests.cublas.Complex.ZERO;
import static cu4j.tests.cublas.Problem.N;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The reference for routines on vectors. */
final class Level1 {
  private Level1() {}

  static void norm(Problem p) {
    double squares = p.vector("x", N).values().mapToDouble(v -> v.abs() * v.abs()).sum();
    p.result("result", p.precision.real(), Complex.of(Math.sqrt(squares)));
  }

  static void sum(Problem p) {
    double sum = p.vector("x", N).values().mapToDouble(Complex::sumOfParts).sum();
    p.result("result", p.precision.real(), Complex.of(sum));
  }

  static void extreme(Problem p) {
    List<Double> sizes = p.vector("x", N).values().map(Complex::sumOfParts).toList();
    Double wanted =
        p.routine.family().equals("amax") ? Collections.max(sizes) : Collections.min(sizes);
    p.result("result", Precision.INT, Complex.of(1 + sizes.indexOf(wanted)));
  }

  static void dot(Problem p) {
    Matrix row = p.vector("x", N).mirrored(p.routine.family().equals("dotc"));
    p.result("result", p.precision, row.times(p.vector("y", N)).at(0, 0));
  }

  static void scale(Problem p) {
    Matrix x = p.random(N, 1);
    p.vector("x", x, x.times(p.scalar("alpha", p.routine.hasRealScalars())));
  }

  static void addScaled(Problem p) {
    Matrix y = p.random(N, 1);
    p.vector("y", y, p.vector("x", N).times(p.scalar("alpha", false)).plus(y));
  }

  static void move(Problem p) {
    Matrix x = p.random(N, 1);
    Matrix y = p.random(N, 1);
    p.vector("x", x, p.routine.family().equals("swap") ? y : x);
    p.vector("y", y, x);
  }

  static void rotate(Problem p) {
    Complex c = p.scalar("c", true);
    Complex s = p.scalar("s", p.routine.hasRealScalars());
    transform(p, c, ZERO.minus(s.conjugate()), s, c);
  }

  static void rotateModified(Problem p) {
    Matrix param = reals(-1, 0.5, -2, 1.5, 0.25);
    p.scalars("param", p.precision, param, param);
    transform(p, param.at(1, 0), param.at(2, 0), param.at(3, 0), param.at(4, 0));
  }

  /** Applies a 2 x 2 matrix, given by columns, to each pair. */
  private static void transform(Problem p, Complex h11, Complex h21, Complex h12, Complex h22) {
    Matrix x = p.random(N, 1);
    Matrix y = p.random(N, 1);
    p.vector("x", x, x.times(h11).plus(y.times(h12)));
    p.vector("y", y, x.times(h21).plus(y.times(h22)));
  }

  static void findRotation(Problem p) {
    Complex a = p.value(4, 1);
    Complex b = p.value(3, -2);
    Complex norm = Complex.of(Math.hypot(a.abs(), b.abs()));
    Complex direction = a.over(Complex.of(a.abs()));
    Complex sine = direction.times(b.conjugate()).over(norm);
    p.scalars("a", p.precision, Matrix.column(a), Matrix.column(direction.times(norm)));
    p.scalars(
        "b", p.precision, Matrix.column(b), Matrix.column(p.precision.isComplex() ? null : sine));
    p.result("c", p.precision.real(), Complex.of(a.abs()).over(norm));
    p.result("s", p.precision, sine);
  }

  /** With d1 x1 x1 above d2 y1 y1, the flag is 0 and the diagonal of the matrix is implied. */
  static void findModifiedRotation(Problem p) {
    double d1 = 2;
    double d2 = 1.5;
    double x1 = 3;
    double y1 = 1;
    double h21 = -y1 / x1;
    double h12 = d2 * y1 / (d1 * x1);
    double growth = 1 - h12 * h21;
    p.scalars("d1", p.precision, reals(d1), reals(d1 / growth));
    p.scalars("d2", p.precision, reals(d2), reals(d2 / growth));
    p.scalars("x1", p.precision, reals(x1), reals(x1 * growth));
    p.scalars("y1", p.precision, reals(y1), reals(y1));
    p.scalars(
        "param",
        p.precision,
        reals(9, 9, 9, 9, 9),
        Matrix.column(ZERO, null, Complex.of(h21), Complex.of(h12), null));
  }

  static Matrix reals(double... values) {
    return Matrix.column(Arrays.stream(values).mapToObj(Complex::of).toArray(Complex[]::new));
  }
}
