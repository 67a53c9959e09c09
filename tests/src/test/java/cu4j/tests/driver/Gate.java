package cu4j.tests.driver;

import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;

import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUstream;

/** Holds back a stream's later work until it is closed. Nothing may wait for the device before. */
public final class Gate implements AutoCloseable {
  private final CompletableFuture<Void> opened = new CompletableFuture<>();

  public Gate(CUstream stream) {
    cuLaunchHostFunc(stream, unused -> opened.join(), null);
  }

  @Override
  public void close() {
    opened.complete(null);
  }
}
