package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasSgemm;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/** A product of square matrices, which lie end to end on the device. */
public class Blas extends Trial {
  private static final int ORDER = 4096;
  private static final cublasHandle HANDLE = new cublasHandle();

  static {
    Device.enter();
    cublasCreate(HANDLE);
  }

  @Override
  void prepare(String method, ThreadParams thread) {
    cuMemcpyHtoD(device, HostMemory.part(HostMemory.Kind.HEAP, bytes, 0, 1).pointer(), bytes);
  }

  @Benchmark
  public void sgemm() {
    Pointer one = Pointer.to(new float[] {1});
    Pointer zero = Pointer.to(new float[] {0});
    Pointer b = device.withByteOffset(bytes / 3);
    Pointer c = b.withByteOffset(bytes / 3);
    int n = ORDER;
    cublasSgemm(HANDLE, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, one, device, n, b, n, zero, c, n);
    cuStreamSynchronize(null);
  }
}
