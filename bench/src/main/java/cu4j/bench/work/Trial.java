package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;

import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's stream, event and device memory. A benchmark makes {@link #batch} calls. */
@State(Scope.Thread)
public abstract class Trial {
  @Param("4")
  public long bytes;

  @Param("200")
  public int batch;

  final CUstream stream = new CUstream();
  final CUevent event = new CUevent();
  final CUdeviceptr device = new CUdeviceptr();

  void prepare(String method, ThreadParams thread) {}

  void finish() {}

  final Pointer fourArguments(int n) {
    return Pointer.to(number(n), Pointer.to(device), Pointer.to(device), Pointer.to(device));
  }

  final Pointer twelveArguments(int n) {
    return Pointer.to(
        number(n),
        Pointer.to(device),
        Pointer.to(device),
        Pointer.to(device),
        number(n),
        Pointer.to(device),
        Pointer.to(device),
        Pointer.to(device),
        number(n),
        Pointer.to(device),
        Pointer.to(device),
        Pointer.to(device));
  }

  private static Pointer number(int n) {
    return Pointer.to(new int[] {n});
  }

  final void open() {
    Device.enter();
    cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
    cuEventCreate(event, CUevent_flags.CU_EVENT_DISABLE_TIMING);
    cuMemAlloc(device, Math.max(bytes, Float.BYTES));
  }

  @Setup
  public void begin(BenchmarkParams benchmark, ThreadParams thread) {
    open();
    String name = benchmark.getBenchmark();
    prepare(name.substring(name.lastIndexOf('.') + 1), thread);
  }

  /** Not timed, so a batch of launches costs what the host spends to enqueue it. */
  @Setup(Level.Invocation)
  public void drain() {
    cuStreamSynchronize(stream);
  }

  @TearDown
  public void end() {
    drain();
    finish();
    cuMemFree(device);
    cuEventDestroy(event);
    cuStreamDestroy(stream);
  }
}
