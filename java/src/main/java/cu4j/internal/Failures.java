package cu4j.internal;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import jcuda.jcublas.cublasStatus;
import jcuda.nvrtc.nvrtcResult;
import org.jspecify.annotations.Nullable;

/** Holds each thread's latest failure, as the core explained it, until a layer throws it. */
public final class Failures {
  /** A failed call; {@code subject} is the file or kernel that it was about, or empty. */
  public record Failure(
      String function, String subject, int code, String name, String explanation) {
    /** The first line says what failed, and the rest why. */
    public String text() {
      String call = subject.isEmpty() ? function : function + "(\"" + subject + "\")";
      return (call.isEmpty() ? name : name + " in " + call)
          + explanation.lines().map(line -> "\n  " + line).collect(Collectors.joining());
    }

    public CudaException exception(boolean bareMessage) {
      return new CudaException(bareMessage ? name : text(), function, code, text());
    }

    Failure explained(String more) {
      return new Failure(
          function, subject, code, name, explanation.isEmpty() ? more : explanation + "\n" + more);
    }
  }

  /** By CudaLibrary's id. */
  private static final List<IntFunction<String>> NAMES =
      List.of(CUresult::stringFor, nvrtcResult::stringFor, cublasStatus::stringFor);

  private static final ThreadLocal<@Nullable Failure> LATEST = new ThreadLocal<>();

  private Failures() {}

  static void record(int library, int code, String function, String subject, String explanation) {
    String cause = function.equals("cuInit") ? InitDiagnosis.explainInit(code) : null;
    LATEST.set(
        new Failure(
            function,
            subject,
            code,
            NAMES.get(library).apply(code),
            cause == null ? explanation : cause));
  }

  /** Holds a failure that Java found, as if the core had, and gives its code. */
  public static int hold(Failure failure) {
    LATEST.set(failure);
    return failure.code;
  }

  /** Adds to the explanation of the call that has just failed. */
  static void append(int code, String more) {
    LATEST.set(take("", code).explained(more));
  }

  /** The failure behind the code that this thread has just been given. */
  public static Failure take(String function, int code) {
    Failure latest = LATEST.get();
    LATEST.remove();
    if (latest != null && latest.code == code) {
      return latest;
    }
    // The core records nothing for "not ready", since programs poll for it.
    String explanation =
        code == CUresult.CUDA_ERROR_NOT_READY ? "The work has not finished yet." : "";
    return new Failure(function, "", code, CUresult.stringFor(code), explanation);
  }

  /** Throws, with the whole explanation as the message, unless the code is success. */
  public static void require(int code) {
    if (code != 0) {
      throw take("", code).exception(false);
    }
  }

  public static CudaException exception(
      String function, int code, String name, String explanation) {
    return new Failure(function, "", code, name, explanation).exception(false);
  }

  public static void requireArgument(@Nullable Object argument, String function, String parameter) {
    if (argument == null) {
      throw new NullPointerException(function + ": " + parameter + " is null");
    }
  }
}
