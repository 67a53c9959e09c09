package cu4j.tests.sweep;

import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import jcuda.CudaException;

/** What a call gave, or threw. */
record Outcome(Object result, Throwable thrown) {
  private static final List<Class<? extends Throwable>> REFUSALS =
      List.of(
          CudaException.class,
          NullPointerException.class,
          IllegalArgumentException.class,
          IllegalStateException.class,
          IndexOutOfBoundsException.class,
          UnsupportedOperationException.class,
          UncheckedIOException.class,
          UnsatisfiedLinkError.class);

  static Outcome of(Target target, Object[] values) {
    try {
      return new Outcome(target.invoke(values), null);
    } catch (InvocationTargetException e) {
      return new Outcome(null, e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  static Long throwOnPurpose() {
    throw new IllegalStateException("a callback throws on purpose");
  }

  boolean succeeded() {
    return thrown == null;
  }

  /** A refusal must be of a kind that a caller expects, and must say something. */
  boolean isAcceptable() {
    return succeeded()
        || (REFUSALS.stream().anyMatch(kind -> kind.isInstance(thrown))
            && thrown.getMessage() != null);
  }

  @Override
  public String toString() {
    String text = succeeded() ? "success" : thrown.toString().replaceAll("\\s+", " ");
    return text.substring(0, Math.min(text.length(), 200));
  }
}
