package cu4j.tests.cublas;

import static jcuda.jcublas.cublasOperation.CUBLAS_OP_C;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;

import java.util.Arrays;
import java.util.stream.Stream;

/** A dense matrix for the CPU reference; a vector has one column. A null entry is unspecified. */
final class Matrix {
  interface Entries {
    Complex at(int row, int column);
  }

  final int rows;
  final int columns;
  private final Complex[] values;

  Matrix(int rows, int columns, Entries entries) {
    this.rows = rows;
    this.columns = columns;
    values = new Complex[rows * columns];
    Arrays.setAll(values, index -> entries.at(index % rows, index / rows));
  }

  static Matrix identity(int n) {
    return new Matrix(n, n, (i, j) -> i == j ? Complex.ONE : Complex.ZERO);
  }

  static Matrix column(Complex... values) {
    return new Matrix(values.length, 1, (i, j) -> values[i]);
  }

  Complex at(int row, int column) {
    return values[column * rows + row];
  }

  Stream<Complex> values() {
    return Arrays.stream(values);
  }

  Matrix with(Entries entries) {
    return new Matrix(rows, columns, entries);
  }

  Matrix plus(Matrix other) {
    return with((i, j) -> at(i, j).plus(other.at(i, j)));
  }

  Matrix times(Complex factor) {
    return with((i, j) -> at(i, j).times(factor));
  }

  Matrix times(Matrix other) {
    return new Matrix(
        rows,
        other.columns,
        (i, j) -> {
          Complex sum = Complex.ZERO;
          for (int k = 0; k < columns; k++) {
            sum = sum.plus(at(i, k).times(other.at(k, j)));
          }
          return sum;
        });
  }

  Matrix under(int operation) {
    return operation == CUBLAS_OP_N
        ? this
        : new Matrix(
            /* rows= */ columns,
            /* columns= */ rows,
            (i, j) -> operation == CUBLAS_OP_C ? at(j, i).conjugate() : at(j, i));
  }

  /** The conjugate transpose, or the plain one. */
  Matrix mirrored(boolean conjugated) {
    return under(conjugated ? CUBLAS_OP_C : CUBLAS_OP_T);
  }

  /** Zero outside the given numbers of diagonals. */
  Matrix banded(int below, int above) {
    return with((i, j) -> i - j <= below && j - i <= above ? at(i, j) : Complex.ZERO);
  }

  /** By Gauss-Jordan elimination, which needs a diagonal that is large enough to pivot on. */
  Matrix inverse() {
    Matrix reduced = this;
    Matrix inverse = identity(rows);
    for (int k = 0; k < rows; k++) {
      Matrix step = reduced.clearing(k);
      reduced = step.times(reduced);
      inverse = step.times(inverse);
    }
    return inverse;
  }

  private Matrix clearing(int k) {
    Matrix identity = identity(rows);
    return with(
        (i, j) ->
            j != k
                ? identity.at(i, j)
                : (i == k ? Complex.ONE : Complex.ZERO.minus(at(i, k))).over(at(k, k)));
  }
}
