package cu4j.tests.cublas;

import static cu4j.tests.cublas.Problem.K;
import static cu4j.tests.cublas.Problem.M;
import static cu4j.tests.cublas.Problem.N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_C;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;

/** The reference for routines on matrices. */
final class Level3 {
  private Level3() {}

  static void general(Problem p) {
    accumulate(
        p,
        operand(p, "A", p.operation("transa"), M, K)
            .times(operand(p, "B", p.operation("transb"), K, N)));
  }

  /** Adds a matrix to the problem, and gives it under the operation, where it has this shape. */
  static Matrix operand(Problem p, String name, int operation, int rows, int columns) {
    return p.matrix(name, p.random(operation, rows, columns)).under(operation);
  }

  static void symmetric(Problem p) {
    Matrix a = p.symmetric(p.left() ? M : N);
    p.triangle("A", a, a, true);
    Matrix b = p.matrix("B", p.random(M, N));
    accumulate(p, p.left() ? a.times(b) : b.times(a));
  }

  private static void accumulate(Problem p, Matrix product) {
    Matrix c = p.random(M, N);
    p.matrix(
        "C", c, product.times(p.scalar("alpha", false)).plus(c.times(p.scalar("beta", false))));
  }

  static void update(Problem p) {
    boolean hermitian = p.hermitian();
    int operation =
        p.number("trans", p.round < 2 ? CUBLAS_OP_N : hermitian ? CUBLAS_OP_C : CUBLAS_OP_T);
    Matrix a = operand(p, "A", operation, N, K);
    Matrix change;
    if (p.routine.family().endsWith("2k")) {
      Matrix half =
          a.times(operand(p, "B", operation, N, K).mirrored(hermitian))
              .times(p.scalar("alpha", false));
      change = half.plus(half.mirrored(hermitian));
    } else if (p.routine.family().endsWith("kx")) {
      // The caller promises a symmetric product, so B is a real multiple of A.
      Matrix b = p.matrix("B", a.times(Complex.of(2)).under(operation)).under(operation);
      change = a.times(b.mirrored(hermitian)).times(p.scalar("alpha", false, Complex.of(0.75)));
    } else {
      change = a.times(a.mirrored(hermitian)).times(p.scalar("alpha", hermitian));
    }
    Matrix c = p.symmetric(N);
    p.triangle("C", c, change.plus(c.times(p.scalar("beta", hermitian))), true);
  }

  static void triangular(Problem p) {
    Matrix a = Level2.triangularOperand(p, p.left() ? M : N);
    Matrix b = p.random(M, N);
    Matrix product = p.left() ? a.times(b) : b.times(a);
    Complex alpha = p.scalar("alpha", false);
    if (p.routine.family().equals("trsm")) {
      p.matrix("B", product, b.times(alpha));
    } else if (p.routine.isLegacy()) {
      p.matrix("B", b, product.times(alpha));
    } else {
      p.matrix("B", b);
      p.matrix("C", p.random(M, N), product.times(alpha));
    }
  }
}
