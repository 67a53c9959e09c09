package cu4j.tests.cublas;

import static cu4j.tests.cublas.Problem.M;
import static cu4j.tests.cublas.Problem.N;

/** The reference for routines on a matrix and vectors. */
final class Level2 {
  private Level2() {}

  static void general(Problem p) {
    multiply(p, p.matrix("A", p.random(M, N)).under(p.operation("trans")));
  }

  static void band(Problem p) {
    int below = p.number("kl", 1);
    int above = p.number("ku", 2);
    Matrix a = p.random(M, N).banded(below, above);
    p.operand("A", Layout.band(below, above, N), a, a);
    multiply(p, a.under(p.operation("trans")));
  }

  static void symmetric(Problem p) {
    Matrix a = p.symmetric(N).banded(p.bandwidth(), p.bandwidth());
    p.triangle("A", a, a, true);
    multiply(p, a);
  }

  private static void multiply(Problem p, Matrix a) {
    Matrix product = a.times(p.vector("x", a.columns)).times(p.scalar("alpha", false));
    Matrix y = p.random(a.rows, 1);
    p.vector("y", y, product.plus(y.times(p.scalar("beta", false))));
  }

  static void triangular(Problem p) {
    Matrix x = p.random(N, 1);
    Matrix product = triangularOperand(p, N).times(x);
    boolean solves = p.routine.family().endsWith("sv");
    p.vector("x", solves ? product : x, solves ? x : product);
  }

  /** Adds A to the problem, and gives op(A). */
  static Matrix triangularOperand(Problem p, int n) {
    Matrix full =
        p.wellConditioned(n).banded(p.upper() ? 0 : p.bandwidth(), p.upper() ? p.bandwidth() : 0);
    Matrix a = full.with((i, j) -> i == j && p.unitDiagonal() ? Complex.ONE : full.at(i, j));
    p.triangle("A", a, a, !p.unitDiagonal());
    return a.under(p.operation("trans"));
  }

  static void generalUpdate(Problem p) {
    Matrix row = p.vector("y", N).mirrored(p.routine.family().equals("gerc"));
    Matrix a = p.random(M, N);
    p.matrix("A", a, a.plus(p.vector("x", M).times(row).times(p.scalar("alpha", false))));
  }

  static void rankOneUpdate(Problem p) {
    Matrix x = p.vector("x", N);
    Matrix a = p.symmetric(N);
    Matrix change = x.times(x.mirrored(p.hermitian())).times(p.scalar("alpha", p.hermitian()));
    p.triangle("A", a, a.plus(change), true);
  }

  static void rankTwoUpdate(Problem p) {
    Matrix row = p.vector("y", N).mirrored(p.hermitian());
    Matrix half = p.vector("x", N).times(row).times(p.scalar("alpha", false));
    Matrix a = p.symmetric(N);
    p.triangle("A", a, a.plus(half).plus(half.mirrored(p.hermitian())), true);
  }
}
