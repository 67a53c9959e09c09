package cu4j.internal.runtime;

import jcuda.driver.CUstream;
import jcuda.runtime.cudaStream_t;
import org.jspecify.annotations.Nullable;

/** Whether a call is the asynchronous form, and then its stream. */
public record Queue(boolean async, @Nullable CUstream stream) {
  public static final Queue WAIT = new Queue(false, null);

  public static Queue of(@Nullable cudaStream_t stream) {
    return new Queue(true, Arguments.stream(stream));
  }
}
