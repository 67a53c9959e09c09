package jcuda;

import org.jspecify.annotations.Nullable;

/** A failure of CUDA, with its code, its function and, in {@link #toString}, its explanation. */
public class CudaException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The library's result code. */
  private final int code;

  /** The function that failed. */
  private final String function;

  /** The whole account, where the message may be only the error's name. */
  private final @Nullable String explanation;

  /** Makes one with no code. */
  public CudaException(@Nullable String message) {
    super(message);
    this.code = -1;
    this.function = "";
    this.explanation = null;
  }

  /** Makes one with no code. */
  public CudaException(@Nullable String message, @Nullable Throwable cause) {
    this(message);
    initCause(cause);
  }

  /** Makes one for a function's result; {@code explanation} is what {@link #toString} shows. */
  public CudaException(String message, String function, int code, String explanation) {
    super(message);
    this.code = code;
    this.function = function;
    this.explanation = explanation;
  }

  /** Gives the result code of the library that failed, such as a {@code CUresult}, or -1. */
  public int getCode() {
    return code;
  }

  /** Gives the name of the function that failed; empty when there was none. */
  public String getFunction() {
    return function;
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // Programs compare the message with a bare name.
  public String toString() {
    return explanation == null ? super.toString() : getClass().getName() + ": " + explanation;
  }
}
