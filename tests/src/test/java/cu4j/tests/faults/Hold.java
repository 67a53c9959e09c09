package cu4j.tests.faults;

import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;

import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUstream;

/** A stream whose work waits behind a host function until the test lets it go. */
public final class Hold implements AutoCloseable {
  public final CUstream stream = Kernels.newStream();
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  public Hold() {
    cuLaunchHostFunc(stream, unused -> released.join(), null);
  }

  public void release() {
    released.complete(null);
  }

  @Override
  public void close() {
    release();
    cuStreamSynchronize(stream);
    stream.close();
  }
}
