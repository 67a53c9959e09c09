package cu4j.tests.cublas;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/**
 * Where a matrix's entries lie in memory.
 *
 * @param length the elements from the first to the last
 * @param step the leading dimension or increment
 * @param index of a row and column; negative for an entry that is not stored
 */
record Layout(int length, int step, IntBinaryOperator index) {
  /** Fills the gaps, so that a routine which reads or writes there fails. */
  private static final Complex GAP = Complex.of(99);

  static Layout vector(int n, int increment) {
    int start = increment < 0 ? (1 - n) * increment : 0;
    return new Layout(
        1 + (n - 1) * Math.abs(increment), increment, (i, j) -> start + i * increment);
  }

  /** Each shape gets another leading dimension, so that two that are swapped show. */
  static Layout general(int rows, int columns, int padding) {
    int leading = rows + padding;
    return new Layout((columns - 1) * leading + rows, leading, (i, j) -> i + j * leading);
  }

  static Layout band(int below, int above, int columns) {
    Layout box = general(below + above + 1, columns, 1);
    return new Layout(box.length, box.step, (i, j) -> above + i - j + j * box.step)
        .within(below, above);
  }

  static Layout packed(int n, boolean upper) {
    return new Layout(
        n * (n + 1) / 2, 0, (i, j) -> upper ? i + j * (j + 1) / 2 : i + (2 * n - j - 1) * j / 2);
  }

  /** Stores only the given numbers of diagonals; -1 leaves out the main one too. */
  Layout within(int below, int above) {
    return new Layout(
        length, step, (i, j) -> i - j <= below && j - i <= above ? index.applyAsInt(i, j) : -1);
  }

  Complex[] store(Matrix matrix, int elements) {
    Complex[] memory = new Complex[elements];
    Arrays.fill(memory, GAP);
    for (int j = 0; j < matrix.columns; j++) {
      for (int i = 0; i < matrix.rows; i++) {
        int at = index.applyAsInt(i, j);
        if (at >= 0) {
          memory[at] = matrix.at(i, j);
        }
      }
    }
    return memory;
  }
}
