package cu4j.tests.faults;

import static jcuda.driver.JCudaDriver.cuCtxPopCurrent;
import static jcuda.driver.JCudaDriver.cuCtxPushCurrent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import cu4j.tests.support.TestDevice;
import jcuda.CudaException;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Asserts a failure's facts, and that the tests' context works after it. */
public final class Refusals {
  private static CUdeviceptr probe;
  private static int probes;

  private Refusals() {}

  /** For a failure that is one of CUDA's codes. */
  public static void assertRefused(int code, ThrowingCallable call, String... facts) {
    assertThat(thrown(CudaException.class, call, facts))
        .hasMessageStartingWith(CUresult.stringFor(code))
        .returns(code, failure -> ((CudaException) failure).getCode());
  }

  /** For a mistake that would corrupt the JVM or the context. */
  public static void assertMistake(ThrowingCallable call, String... facts) {
    thrown(IllegalArgumentException.class, call, facts);
  }

  public static void assertNullRefused(ThrowingCallable call, String... facts) {
    thrown(NullPointerException.class, call, facts);
  }

  private static Throwable thrown(Class<?> type, ThrowingCallable call, String... facts) {
    Throwable thrown = catchThrowable(call);
    // The log then shows each message as a user sees it on this driver.
    System.out.println(thrown);
    assertThat(thrown).isInstanceOf(type).hasMessageContainingAll(facts);
    assertContextWorks();
    return thrown;
  }

  public static synchronized void assertContextWorks() {
    cuCtxPushCurrent(TestDevice.context());
    try {
      if (probe == null) {
        probe = Kernels.upload(0);
      }
      Kernels.store(probe, ++probes);
      assertThat(Kernels.download(probe, 1)).containsExactly(probes);
    } finally {
      cuCtxPopCurrent(null);
    }
  }
}
