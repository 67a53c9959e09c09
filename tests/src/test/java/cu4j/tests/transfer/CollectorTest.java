package cu4j.tests.transfer;

import static cu4j.tests.transfer.Copies.MIB;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.Sanitizer;
import cu4j.tests.support.TestDevice;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy must never keep the collector from running. Where it did, these children would hang. */
@OnDevice
class CollectorTest {
  private static final int HEAP_MIB = 64;
  static volatile Object garbage;

  private static void allocateTheHeapTwice() {
    for (int i = 0; i < 2 * HEAP_MIB * 16; i++) {
      garbage = new byte[MIB / 16];
    }
  }

  private static CompletableFuture<Void> inBackground(Runnable copy) {
    return CompletableFuture.runAsync(
        () -> {
          cuCtxSetCurrent(TestDevice.context());
          copy.run();
        },
        task -> new Thread(task).start());
  }

  private static void collectWhileCopiesWait(CUdeviceptr device, int count)
      throws InterruptedException {
    byte[] result = new byte[count];
    try (var barrier = new Barrier(null)) {
      cuMemsetD8Async(device, (byte) 7, count, null);
      var down = inBackground(() -> cuMemcpyDtoH(Pointer.to(result), device, count));
      var up =
          inBackground(
              () -> cuMemcpyHtoD(device.withByteOffset(count), Pointer.to(new byte[count]), count));
      Thread.sleep(30);
      allocateTheHeapTwice();
      assertThat(down).isNotDone();
      barrier.lift();
      CompletableFuture.allOf(down, up).join();
    }
    assertThat(new byte[] {result[0], result[count - 1]}).containsOnly(7);
  }

  private static void waitForACallbackThatAllocates(CUdeviceptr device, int count) {
    var called = new AtomicBoolean();
    cuLaunchHostFunc(
        null,
        unused -> {
          allocateTheHeapTwice();
          called.set(true);
        },
        null);
    cuMemcpyDtoH(Pointer.to(new byte[count]), device, count);
    assertThat(called).isTrue();
  }

  /** Each of these arrays fits only after a collection that frees the last. */
  private static void allocateLargeArraysDuringCopies(CUdeviceptr device) {
    var done = new AtomicBoolean();
    Pointer host = Pointer.to(new byte[4 * MIB]);
    var copies =
        inBackground(
            () -> {
              while (!done.get()) {
                cuMemcpyDtoH(host, device, 4 * MIB);
              }
            });
    try {
      for (int i = 0; i < 30; i++) {
        garbage = null;
        garbage = new Object[6 * MIB];
      }
    } finally {
      done.set(true);
    }
    copies.join();
  }

  static final class Scenarios {
    public static void main(String[] args) throws InterruptedException {
      TestDevice.makeCurrent();
      Copies.earnStaging();
      CUdeviceptr device = Copies.zeroed(4 * MIB);
      for (int count : new int[] {100, 2 * MIB}) {
        collectWhileCopiesWait(device, count);
        waitForACallbackThatAllocates(device, count);
      }
      if (!args[0].equals("Z")) {
        allocateLargeArraysDuringCopies(device);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Serial", "Parallel", "G1", "Z"})
  void otherThreadsAndCallbacksAllocateDuringACopy(String collector) {
    if (collector.equals("Z")) {
      Sanitizer.assumeAbsent("ZGC");
    }
    // ZGC's references are twice as wide, so the large arrays would not fit its heap at all.
    ChildJvm.of(Scenarios.class, collector)
        .withoutJniChecks()
        .option(
            "-XX:+Use" + collector + "GC", "-Xmx" + HEAP_MIB + "m", "-XX:ActiveProcessorCount=4")
        .run()
        .assertSuccess();
  }
}
