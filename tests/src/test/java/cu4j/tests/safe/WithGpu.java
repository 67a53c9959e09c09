package cu4j.tests.safe;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;

import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.GpuStream;
import cu4j.Grid;
import cu4j.tests.support.OnDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Opens a Gpu for each test, with a few kernels and a way to hold a stream back. */
@OnDevice
abstract class WithGpu {
  static final Grid ONE_THREAD = Grid.of(1, 1);
  static final String COMMON =
      """
      __global__ void add(int n, int amount, int *values) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) values[i] += amount;
      }
      __global__ void copy(const int *from, int *to) { *to = *from; }
      """;

  interface Common {
    void add(Grid grid, int n, int amount, DeviceInts values);

    void copy(Grid grid, DeviceInts from, DeviceInts to);

    default void add(int amount, DeviceInts values) {
      add(Grid.covering(values.length()), (int) values.length(), amount, values);
    }
  }

  Gpu gpu;
  private final List<CompletableFuture<Void>> gates = new ArrayList<>();

  @BeforeEach
  void openGpu() {
    gpu = Gpu.open();
  }

  @AfterEach
  void closeGpu() {
    gates.forEach(gate -> gate.complete(null));
    gpu.close();
  }

  static CUcontext current() {
    CUcontext context = new CUcontext();
    cuCtxGetCurrent(context);
    return context;
  }

  /** Makes another context on the first device, and leaves it current. */
  static CUcontext newContext() {
    CUdevice device = new CUdevice();
    cuDeviceGet(device, 0);
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, device);
    return context;
  }

  static <T> CompletableFuture<T> onNewThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, runnable -> new Thread(runnable).start());
  }

  /** Binds and runs the common kernels once, as loading one later might wait for a held stream. */
  Common common() {
    Common kernels = gpu.compile(COMMON).bind(Common.class);
    try (DeviceInts scratch = gpu.ints(1)) {
      kernels.add(0, scratch);
      kernels.copy(ONE_THREAD, scratch, scratch);
    }
    gpu.synchronize();
    return kernels;
  }

  /** Holds a stream back until the result is completed, or for ten seconds at the most. */
  CompletableFuture<Void> hold(GpuStream stream) {
    CompletableFuture<Void> gate =
        new CompletableFuture<Void>().completeOnTimeout(null, 10, TimeUnit.SECONDS);
    gates.add(gate);
    gpu.withContext(() -> cuLaunchHostFunc(stream.handle(), data -> gate.join(), null));
    return gate;
  }

  /** Holds a stream back for long enough that anything which fails to wait for it comes first. */
  void delay(GpuStream stream) {
    hold(stream).completeOnTimeout(null, 50, TimeUnit.MILLISECONDS);
  }
}
