package cu4j.internal;

import cu4j.internal.Failures.Failure;
import jcuda.driver.CUresult;

/** One public class's switch between exceptions and codes. */
@SuppressWarnings("ImmutableEnumChecker") // The switches are global, as in JCuda.
public enum ErrorMode {
  DRIVER,
  NVRTC,
  RUNTIME,
  CUBLAS,
  CUBLAS2;

  private enum Mode {
    EXPLAINED,
    BARE,
    CODES
  }

  private volatile Mode mode = initial();

  private static Mode initial() {
    return "false".equalsIgnoreCase(System.getProperty("cu4j.exceptions"))
        ? Mode.CODES
        : Mode.EXPLAINED;
  }

  public void setEnabled(boolean enabled) {
    mode = enabled ? Mode.BARE : Mode.CODES;
  }

  /** Whether the program itself has asked for exceptions. */
  public boolean isEnabled() {
    return mode == Mode.BARE;
  }

  /** Goes back to how the program started, which only tests need. */
  public static void resetAll() {
    for (ErrorMode each : values()) {
      each.mode = initial();
    }
  }

  /** Gives the code of a call that the core has just made, or throws its failure. */
  public int check(String function, int code) {
    if (code != 0 && throwsFor(function, code)) {
      throw Failures.take(function, code).exception(mode == Mode.BARE);
    }
    return code;
  }

  /** Gives the failure's code, or throws it. */
  public int check(Failure failure) {
    if (throwsFor(failure.function(), failure.code())) {
      throw failure.exception(mode == Mode.BARE);
    }
    return failure.code();
  }

  /** The runtime's "not ready" has the driver's value. */
  private boolean throwsFor(String function, int code) {
    boolean polled = code == CUresult.CUDA_ERROR_NOT_READY && function.endsWith("Query");
    return mode == Mode.BARE || (mode == Mode.EXPLAINED && !polled);
  }
}
