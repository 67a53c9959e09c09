package cu4j.tests.cublas;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/** One call's arguments by their parameters' names, and what they must hold after it. */
final class Problem {
  static final int M = 7;
  static final int N = 6;
  static final int K = 3;
  static final int BATCH = 3;

  enum Place {
    DEVICE,
    /** In device memory, behind a table of addresses. */
    TABLE,
    /** Where the pointer mode says. */
    SCALAR,
    HOST
  }

  /** The memory behind a pointer. A batch's members start {@code stride} elements apart. */
  record Memory(
      Place place, Precision precision, int stride, List<Complex> before, List<Complex> after) {}

  final Routine routine;
  final Precision precision;
  final int round;
  final Map<String, Integer> numbers =
      new HashMap<>(Map.of("m", M, "n", N, "k", K, "batchCount", BATCH, "batchSize", BATCH));
  final Map<String, Memory> memories = new LinkedHashMap<>();

  private final Random random;
  private boolean lastMember;

  /** Four rounds between them give each option each of its values. */
  Problem(Routine routine, int round) {
    this.routine = routine;
    this.round = round;
    precision = routine.precision(round);
    random = new Random(round);
    int members = routine.batching().isEmpty() ? 1 : BATCH;
    for (int member = 1; member <= members; member++) {
      lastMember = member == members;
      Families.of(routine.family()).accept(this);
    }
  }

  int number(String name, int value) {
    numbers.put(name, value);
    return value;
  }

  int operation(String name) {
    return number(name, (round + (name.equals("transb") ? 1 + round / 3 : 0)) % 3);
  }

  boolean upper() {
    return number("uplo", round % 2) == 1;
  }

  boolean left() {
    return number("side", number("mode", round / 2)) == 0;
  }

  boolean unitDiagonal() {
    return number("diag", round == 1 || round == 2 ? 1 : 0) == 1;
  }

  /** Whether the routine's mirror image of a matrix is the conjugate one. */
  boolean hermitian() {
    return routine.family().startsWith("h");
  }

  Matrix random(int rows, int columns) {
    return new Matrix(
        rows, columns, (i, j) -> value(random.nextDouble(-0.4, 0.4), random.nextDouble(-0.4, 0.4)));
  }

  /** A matrix that has this shape once the operation is applied. */
  Matrix random(int operation, int rows, int columns) {
    return random(rows, columns).under(operation);
  }

  Matrix symmetric(int n) {
    Matrix half = random(n, n);
    return half.plus(half.mirrored(hermitian()));
  }

  Matrix wellConditioned(int n) {
    return random(n, n).plus(Matrix.identity(n).times(Complex.of(3)));
  }

  Complex value(double re, double im) {
    return new Complex(re, precision.isComplex() ? im : 0);
  }

  Complex scalar(String name, boolean real) {
    Complex value = name.matches("alpha|c") ? value(0.75, -0.5) : value(-1.25, 0.25);
    return scalar(name, real, real ? Complex.of(value.re()) : value);
  }

  Complex scalar(String name, boolean real, Complex value) {
    scalars(name, real ? precision.real() : precision, Matrix.column(value), Matrix.column(value));
    return value;
  }

  void result(String name, Precision type, Complex value) {
    scalars(name, type, Matrix.column(Complex.of(-1)), Matrix.column(value));
  }

  void scalars(String name, Precision type, Matrix before, Matrix after) {
    memories.put(
        name, new Memory(Place.SCALAR, type, 0, before.values().toList(), after.values().toList()));
  }

  void hostStatus() {
    memories.put(
        "info",
        new Memory(Place.HOST, Precision.INT, 0, List.of(Complex.ONE), List.of(Complex.ZERO)));
  }

  /** Adds this member's part of an array of ints that serves the whole batch. */
  void integers(String name, Matrix before, Matrix after) {
    Memory memory = memory(name, Place.DEVICE, Precision.INT, 0);
    before.values().forEach(memory.before::add);
    after.values().forEach(memory.after::add);
  }

  void vector(String name, Matrix before, Matrix after) {
    boolean backwards = round == 2 && routine.batching().isEmpty();
    int increment = name.equals("y") ? (backwards ? -3 : 3) : name.equals("x") && round > 0 ? 2 : 1;
    operand(name, Layout.vector(before.rows, number("inc" + name, increment)), before, after);
  }

  Matrix vector(String name, int length) {
    Matrix values = random(length, 1);
    vector(name, values, values);
    return values;
  }

  Layout general(String name, Matrix shape) {
    return Layout.general(shape.rows, shape.columns, 1 + 2 * (name.charAt(0) - 'A'));
  }

  void matrix(String name, Matrix before, Matrix after) {
    operand(name, general(name, before), before, after);
  }

  Matrix matrix(String name, Matrix values) {
    matrix(name, values, values);
    return values;
  }

  /** Stores one triangle, in full, band or packed form as the family's second letter says. */
  void triangle(String name, Matrix before, Matrix after, boolean withDiagonal) {
    int n = before.rows;
    char form = routine.family().charAt(1);
    int diagonal = withDiagonal ? 0 : -1;
    Layout layout =
        switch (form) {
          case 'b' -> Layout.band(upper() ? 0 : K, upper() ? K : 0, n);
          case 'p' -> Layout.packed(n, upper());
          default -> general(name, before);
        };
    operand(
        form == 'p' ? "AP" : name,
        upper() ? layout.within(diagonal, n) : layout.within(n, diagonal),
        before,
        after);
  }

  /** The diagonals that a square matrix of this family has on each side. */
  int bandwidth() {
    return routine.family().charAt(1) == 'b' ? K : M;
  }

  void operand(String name, Layout layout, Matrix before, Matrix after) {
    int stride = layout.length() + 16 - layout.length() % 16;
    numbers.put(
        name.equals("Ainv") ? "lda_inv" : "ld" + name.toLowerCase(Locale.ROOT), layout.step());
    numbers.put("stride" + name, stride);
    Memory memory =
        memory(
            name,
            routine.batching().equals("Batched") ? Place.TABLE : Place.DEVICE,
            precision,
            stride);
    int elements = lastMember ? layout.length() : stride;
    memory.before.addAll(Arrays.asList(layout.store(before, elements)));
    memory.after.addAll(Arrays.asList(layout.store(after, elements)));
  }

  private Memory memory(String name, Place place, Precision type, int stride) {
    return memories.computeIfAbsent(
        name, key -> new Memory(place, type, stride, new ArrayList<>(), new ArrayList<>()));
  }
}
