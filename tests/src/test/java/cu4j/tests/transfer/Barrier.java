package cu4j.tests.transfer;

import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemHostGetDevicePointer;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuStreamWaitValue32;

import java.nio.ByteBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamWaitValue_flags;

/** Holds a stream up, like a long kernel, for as long as the test wants. */
final class Barrier implements AutoCloseable {
  private final CUstream stream;
  private final Pointer pinned = new Pointer();
  private final ByteBuffer flag;

  Barrier(CUstream stream) {
    this.stream = stream;
    cuMemHostAlloc(pinned, Integer.BYTES, CU_MEMHOSTALLOC_DEVICEMAP);
    flag = pinned.getByteBuffer(0, Integer.BYTES).putInt(0, 0);
    var address = new CUdeviceptr();
    cuMemHostGetDevicePointer(address, pinned, 0);
    cuStreamWaitValue32(stream, address, 1, CUstreamWaitValue_flags.CU_STREAM_WAIT_VALUE_EQ);
  }

  void lift() {
    flag.putInt(0, 1);
  }

  @Override
  public void close() {
    lift();
    cuStreamSynchronize(stream);
    cuMemFreeHost(pinned);
  }
}
