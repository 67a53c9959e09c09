package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;

import java.nio.FloatBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/** A whole job, from heap to heap. The three vectors lie end to end, on both sides. */
public class VectorAdd extends Trial {
  private HostMemory host = new HostMemory(new Pointer(), FloatBuffer.allocate(0));

  @Override
  void prepare(String method, ThreadParams thread) {
    host = HostMemory.part(HostMemory.Kind.HEAP, bytes, 0, 1);
    host.stamp(1);
  }

  @Benchmark
  public void vectorAdd() {
    long each = bytes / 3;
    int n = (int) (each / Float.BYTES);
    CUdeviceptr b = device.withByteOffset(each);
    CUdeviceptr sum = device.withByteOffset(2 * each);
    cuMemcpyHtoD(device, host.pointer(), each);
    cuMemcpyHtoD(b, host.pointer().withByteOffset(each), each);
    Pointer arguments =
        Pointer.to(Pointer.to(new int[] {n}), Pointer.to(device), Pointer.to(b), Pointer.to(sum));
    cuLaunchKernel(Device.ADD, (n + 255) / 256, 1, 1, 256, 1, 1, 0, null, arguments, null);
    cuMemcpyDtoH(host.pointer().withByteOffset(2 * each), sum, each);
  }

  @Override
  void finish() {
    FloatBuffer values = host.values();
    int n = values.capacity() / 3;
    for (int i = n - 1; i >= 0; i -= HostMemory.STAMP_SPACING) {
      if (values.get(2 * n + i) != values.get(i) + values.get(n + i)) {
        throw new IllegalStateException("Sum " + i + " is wrong");
      }
    }
  }
}
