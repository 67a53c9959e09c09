package cu4j.tests.faults;

import static cu4j.tests.faults.Refusals.assertContextWorks;
import static jcuda.driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Mistakes that take a second thread, ours or the driver's. */
@OnDevice
class ThreadTest {
  private static CompletableFuture<Void> onThread(String name, Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task, name).start());
  }

  @Test
  void aThreadWithNoContextIsNamed() {
    CUfunction kernel = Kernels.named("nothing");
    try (CUdeviceptr memory = Kernels.upload(1)) {
      Stream.<Runnable>of(
              () -> cuMemAlloc(new CUdeviceptr(), 4),
              () -> cuEventCreate(new CUevent(), 0),
              () -> cuCtxSynchronize(),
              () -> Kernels.load(),
              () -> Kernels.download(memory, 1),
              () -> Kernels.launch(kernel))
          .forEach(
              call ->
                  assertThatThrownBy(onThread("pool-7", call)::join)
                      .hasCauseInstanceOf(CudaException.class)
                      .hasMessageContainingAll(
                          "\"pool-7\" has no current context", "cuCtxSetCurrent"));
    }
  }

  @Test
  @Tag("jdk21")
  void aVirtualThreadIsToldWhy() throws ReflectiveOperationException {
    var threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    assertThatThrownBy(threads.submit(() -> cuMemAlloc(new CUdeviceptr(), 4))::get)
        .hasMessageContainingAll("virtual thread", "no current context", "cu4j.Gpu");
    threads.shutdown();
  }

  @Test
  void aContextThatAnotherThreadDestroyed() {
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, TestDevice.device());
    onThread("destroyer", context::close).join();
    assertThatThrownBy(() -> cuMemAlloc(new CUdeviceptr(), 4))
        .hasMessageContainingAll("CUDA_ERROR_CONTEXT_IS_DESTROYED", "make it current");
  }

  @Test
  void aDestroyDuringAWaitFailsAndDestroysNothing() throws InterruptedException {
    try (Hold hold = new Hold();
        CUevent event = new CUevent()) {
      cuEventCreate(event, CU_EVENT_BLOCKING_SYNC);
      cuEventRecord(event, hold.stream);
      CountDownLatch started = new CountDownLatch(1);
      CompletableFuture<Void> waiter =
          onThread(
              "waiter",
              () -> {
                TestDevice.makeCurrent();
                started.countDown();
                cuEventSynchronize(event);
              });
      started.await();
      Thread.sleep(50);
      Throwable refused = catchThrowable(() -> cuEventDestroy(event));
      hold.release();
      Throwable late = catchThrowable(waiter::join);
      // On a busy machine the destroy may still come first.
      if (refused == null) {
        assertThat(late).hasMessageContaining("destroyed by cuEventDestroy");
      } else {
        assertThat(refused)
            .hasMessageContainingAll(
                "Another thread is in cuEventSynchronize", "Nothing was destroyed");
        assertThat(late).isNull();
        assertThat(cuEventQuery(event)).isZero();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cu4j.tests.faults.HandleKind#ofContext")
  <T extends NativePointerObject & AutoCloseable> void aDestroyAmongUsesEndsThemCleanly(
      HandleKind<T> kind) {
    T handle = kind.make();
    CompletableFuture<Void> busy = new CompletableFuture<>();
    CompletableFuture<Void> user =
        onThread(
            "user",
            () -> {
              TestDevice.makeCurrent();
              while (true) {
                kind.use().accept(handle);
                busy.complete(null);
              }
            });
    CompletableFuture.anyOf(busy, user).join();
    for (Throwable refused;
        (refused = catchThrowable(() -> kind.destroy().accept(handle))) != null; ) {
      assertThat(refused).hasMessageContaining("Nothing was destroyed");
    }
    assertThatThrownBy(user::join)
        .hasCauseInstanceOf(CudaException.class)
        .hasMessageContaining("by " + kind.destroyer());
    assertContextWorks();
  }
}
