package cu4j.internal.runtime;

import java.util.Locale;
import jcuda.runtime.cudaError;

/** The words for the runtime's error codes. They need no driver. */
public final class ErrorNames {
  private static final String UNKNOWN = "unrecognized error code";

  private ErrorNames() {}

  public static String name(int code) {
    String name = cudaError.stringFor(code);
    return name.contains(" ") ? UNKNOWN : name;
  }

  /** cudaErrorInvalidValue is "invalid value". */
  public static String description(int code) {
    return switch (code) {
      case cudaError.cudaSuccess -> "no error";
      case cudaError.cudaErrorMemoryAllocation -> "out of memory";
      default ->
          name(code)
              .replaceFirst("^cudaError", "")
              .replaceAll("(?<=.)(?=[A-Z][a-z])", " ")
              .toLowerCase(Locale.ROOT);
    };
  }
}
