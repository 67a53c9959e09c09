package cu4j.tests.cublas;

import static cu4j.tests.cublas.Complex.ONE;
import static cu4j.tests.cublas.Complex.ZERO;
import static cu4j.tests.cublas.Level1.reals;
import static cu4j.tests.cublas.Problem.M;
import static cu4j.tests.cublas.Problem.N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

/** The reference for the routines that BLAS does not have. */
final class Extensions {
  private static final int RIGHT_SIDES = 2;

  private Extensions() {}

  static void add(Problem p) {
    Matrix a = Level3.operand(p, "A", p.operation("transa"), M, N).times(p.scalar("alpha", false));
    Matrix b = Level3.operand(p, "B", p.operation("transb"), M, N).times(p.scalar("beta", false));
    p.matrix("C", p.random(M, N), a.plus(b));
  }

  static void diagonal(Problem p) {
    Matrix a = p.matrix("A", p.random(M, N));
    Matrix x = p.vector("x", p.left() ? M : N);
    p.matrix("C", p.random(M, N), a.with((i, j) -> a.at(i, j).times(x.at(p.left() ? i : j, 0))));
  }

  static void repack(Problem p) {
    Matrix a = p.random(N, N);
    Matrix other = p.random(N, N);
    int below = p.upper() ? 0 : N;
    boolean packs = p.routine.family().equals("trttp");
    p.operand("A", p.general("A", a).within(below, N - below), packs ? a : other, a);
    p.operand("AP", Layout.packed(N, p.upper()).within(below, N - below), packs ? other : a, a);
  }

  /** Builds A from its factors. L's entries are small, so pivoting undoes just the one swap. */
  static void lowerUpper(Problem p) {
    Matrix factors = p.wellConditioned(N);
    Matrix identity = Matrix.identity(N);
    Matrix product = factors.banded(N, -1).plus(identity).times(factors.banded(0, N));
    Matrix swap = identity.with((i, j) -> identity.at(i < 2 ? 1 - i : i, j));
    Matrix a = swap.times(product);
    Matrix pivots = new Matrix(N, 1, (i, j) -> Complex.of(Math.max(2, i + 1)));
    String family = p.routine.family();
    boolean factorises = family.equals("getrf");
    p.matrix("A", factorises ? a : factors, factors);
    p.integers(
        family.equals("getrs") ? "devIpiv" : "P", factorises ? pivots.times(ZERO) : pivots, pivots);
    if (family.equals("getrs")) {
      Matrix x = p.random(N, p.number("nrhs", RIGHT_SIDES));
      p.matrix("B", a.under(p.operation("trans")).times(x), x);
      p.hostStatus();
      return;
    } else if (!factorises) {
      p.matrix("C", p.random(N, N), product.inverse().times(swap));
    }
    p.integers("info", reals(-1), reals(0));
  }

  static void invert(Problem p) {
    p.matrix("Ainv", p.random(N, N), p.matrix("A", p.wellConditioned(N)).inverse());
    p.integers("info", reals(-1), reals(0));
  }

  /** In LAPACK's form: R on and above the diagonal, and each reflection's vector below it. */
  static void householder(Problem p) {
    Matrix a = tall(p);
    Matrix reduced = a;
    Matrix[] vectors = new Matrix[N];
    Complex[] scales = new Complex[N];
    for (int k = 0; k < N; k++) {
      int column = k;
      Matrix rest = reduced;
      Matrix x = new Matrix(M, 1, (i, j) -> i < column ? ZERO : rest.at(i, column));
      Complex first = x.at(k, 0);
      double norm = Math.sqrt(x.mirrored(true).times(x).at(0, 0).re());
      Complex diagonal = Complex.of(-Math.copySign(norm, first.re()));
      vectors[k] = x.with((i, j) -> i == column ? ONE : x.at(i, 0).over(first.minus(diagonal)));
      scales[k] = diagonal.minus(first).over(diagonal);
      Matrix projection = vectors[k].times(vectors[k].mirrored(true)).times(rest);
      reduced = rest.plus(projection.times(ZERO.minus(scales[k].conjugate())));
    }
    Matrix upper = reduced;
    p.matrix("A", a, a.with((i, j) -> i <= j ? upper.at(i, j) : vectors[j].at(i, 0)));
    p.vector("Tau", p.random(N, 1), Matrix.column(scales));
    p.hostStatus();
  }

  static void leastSquares(Problem p) {
    Matrix a = tall(p);
    Matrix c = p.random(M, p.number("nrhs", RIGHT_SIDES));
    Matrix adjoint = a.mirrored(true);
    Matrix x = adjoint.times(a).inverse().times(adjoint).times(c);
    p.number("trans", CUBLAS_OP_N);
    p.matrix("A", a, a.with((i, j) -> null));
    p.matrix("C", c, c.with((i, j) -> i < N ? x.at(i, j) : null));
    p.integers("devInfoArray", reals(-1), reals(0));
    p.hostStatus();
  }

  private static Matrix tall(Problem p) {
    return new Matrix(M, N, p.wellConditioned(M)::at);
  }
}
