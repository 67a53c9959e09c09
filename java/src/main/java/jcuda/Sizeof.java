package jcuda;

/** The sizes of types, in bytes. */
public class Sizeof {
  /** The size of a {@code byte}. */
  public static final int BYTE = 1;

  /** The size of a {@code char}. */
  public static final int CHAR = 2;

  /** The size of a {@code short}. */
  public static final int SHORT = 2;

  /** The size of a {@code int}. */
  public static final int INT = 4;

  /** The size of a {@code float}. */
  public static final int FLOAT = 4;

  /** The size of a {@code long}. */
  public static final int LONG = 8;

  /** The size of a {@code double}. */
  public static final int DOUBLE = 8;

  /** The size of an address. */
  public static final int POINTER = 8;

  private Sizeof() {}
}
