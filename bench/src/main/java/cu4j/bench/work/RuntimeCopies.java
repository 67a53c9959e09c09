package cu4j.bench.work;

import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import org.openjdk.jmh.annotations.Benchmark;

/** The copies of a float[], through the runtime API. */
public class RuntimeCopies extends CopyTrial {
  @Benchmark
  public void up() {
    cudaMemcpy(device, host.pointer(), bytes, cudaMemcpyHostToDevice);
  }

  @Benchmark
  public void down() {
    cudaMemcpy(host.pointer(), device, bytes, cudaMemcpyDeviceToHost);
  }
}
