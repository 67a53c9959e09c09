package cu4j.tests.safe;

import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.DeviceDoubles;
import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.GpuEvent;
import cu4j.GpuGraph;
import cu4j.GpuModule;
import cu4j.GpuStream;
import cu4j.Kernel;
import cu4j.Memory;
import cu4j.tests.support.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest extends WithGpu {
  @Test
  void runSetsTheCurrentStreamOfOneThread() {
    GpuStream main = gpu.stream();
    GpuStream outer = gpu.newStream();
    GpuStream inner = gpu.newStream();
    outer.run(
        () -> {
          assertThatThrownBy(
                  () ->
                      inner.run(
                          () -> {
                            assertThat(gpu.stream()).isSameAs(inner);
                            throw new ArithmeticException();
                          }))
              .isInstanceOf(ArithmeticException.class);
          assertThat(gpu.stream()).isSameAs(outer);
          assertThat(CompletableFuture.supplyAsync(gpu::stream, r -> new Thread(r).start()).join())
              .isSameAs(main);
        });
    main.close();
    main.synchronize();
    assertThat(gpu.stream()).isSameAs(main);
    outer.close();
    assertThatThrownBy(() -> outer.run(() -> {})).hasMessage("The stream is closed");
  }

  @Test
  void aHeldStreamHoldsNoOtherBack() {
    Common kernels = common();
    DeviceInts values = gpu.ints(1);
    GpuStream held = gpu.newStream();
    CompletableFuture<Void> gate = hold(held);
    GpuEvent event = held.record();
    kernels.add(5, values);
    assertThat(values.toArray()).containsExactly(5);
    assertThat(event.isDone()).isFalse();
    gate.complete(null);
    event.synchronize();
    assertThat(event.isDone()).isTrue();
  }

  @Test
  void firstUseOnAStreamWaitsForTheAllocatingOne() {
    Common kernels = common();
    GpuStream other = gpu.newStream();
    delay(gpu.stream());
    DeviceInts values = gpu.ints(1);
    values.fill(1);
    other.run(() -> kernels.add(2, values));
    assertThat(values.toArray()).containsExactly(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void waitForOrdersStreams(boolean byEvent) {
    Common kernels = common();
    DeviceInts from = gpu.ints(1);
    DeviceInts to = gpu.ints(1);
    GpuStream producer = gpu.newStream();
    GpuStream consumer = gpu.newStream();
    delay(producer);
    producer.run(() -> from.fill(9));
    if (byEvent) {
      try (GpuEvent filled = producer.record()) {
        consumer.waitFor(filled);
      }
    } else {
      consumer.waitFor(producer);
    }
    consumer.run(() -> kernels.copy(ONE_THREAD, from, to));
    consumer.close();
    assertThat(to.toArray()).containsExactly(9);
  }

  @Test
  void synchronizeWaitsForEveryStream() {
    CompletableFuture<Void> gate = hold(gpu.newStream());
    gate.completeOnTimeout(null, 50, TimeUnit.MILLISECONDS);
    gpu.synchronize();
    assertThat(gate).isDone();
  }

  @Test
  void theTimerSpansTheQueuedWork() {
    DeviceInts values = gpu.ints(1 << 20);
    assertThat(gpu.time(() -> values.fill(1))).isPositive();
  }

  @Test
  void aCompletionComesAfterTheWorkAndMayUseTheGpu() throws InterruptedException {
    DeviceInts values = gpu.ints(1);
    CompletableFuture<Void> gate = hold(gpu.stream());
    values.fill(4);
    CompletableFuture<String> later =
        gpu.stream()
            .completion()
            .thenApply(done -> Thread.currentThread().getName() + " " + values.toArray()[0]);
    CountDownLatch finished = new CountDownLatch(1);
    var unused = later.whenComplete((text, failure) -> finished.countDown());
    assertThat(later).isNotDone();
    gate.complete(null);
    // A thread that joins a future may run its dependents, so wait another way first.
    finished.await();
    assertThat(later.join()).isEqualTo("cu4j-worker 4");
  }

  @Test
  void aFaultFailsCompletionsAndThrowsWhateverTheSwitchesSay() {
    String output =
        ChildJvm.of(Fault.class).property("cu4j.exceptions", "false").run().assertSuccess();
    assertThat(output)
        .contains("queued: CUDA_ERROR_ILLEGAL_ADDRESS in ")
        .contains("late: CUDA_ERROR_ILLEGAL_ADDRESS in ")
        .contains("read: CUDA_ERROR_ILLEGAL_ADDRESS in ")
        .contains("close: CUDA_ERROR_ILLEGAL_ADDRESS in ")
        .contains("stray");
  }

  static final class Fault {
    public static void main(String[] args) {
      Gpu gpu = Gpu.open();
      DeviceInts values = gpu.ints(1);
      Kernel stray = gpu.compile("__global__ void stray(int *p) { *p = 1; }").kernel("stray");
      CompletableFuture<Void> gate = new CompletableFuture<>();
      gpu.withContext(() -> cuLaunchHostFunc(gpu.stream().handle(), data -> gate.join(), null));
      gate.completeOnTimeout(null, 2, TimeUnit.SECONDS);
      stray.launch(ONE_THREAD, gpu.ints(0));
      CompletableFuture<Void> queued = gpu.stream().completion();
      gate.complete(null);
      report("queued", queued::join);
      JCudaDriver.setExceptionsEnabled(true);
      report("late", () -> gpu.stream().completion().join());
      report("read", values::toArray);
      values.close();
      report("close", gpu::close);
    }

    private static void report(String step, Runnable work) {
      try {
        work.run();
      } catch (CompletionException e) {
        System.out.println(step + ": " + e.getCause().getMessage());
      } catch (CudaException e) {
        System.out.println(step + ": " + e.getMessage());
      }
    }
  }

  @Test
  void aGraphRunsOnlyWhenLaunchedAndOnAnyStream() {
    Common kernels = common();
    DeviceInts values = gpu.upload(new int[] {1, 2});
    DeviceInts copy = gpu.ints(2, Memory.PINNED);
    DeviceDoubles filled = gpu.doubles(3);
    DeviceInts raw = gpu.ints(1);
    GpuGraph graph =
        gpu.capture(
            () -> {
              kernels.add(10, values);
              copy.copyFrom(values);
              filled.fill(0.1);
              gpu.withContext(() -> cuMemsetD32Async(raw.pointer(), 7, 1, gpu.stream().handle()));
            });
    assertThat(values.toArray()).containsExactly(1, 2);
    assertThat(raw.toArray()).containsExactly(0);
    graph.launch();
    GpuStream other = gpu.newStream();
    delay(other);
    other.run(graph::launch);
    graph.close();
    assertThat(copy.toArray()).containsExactly(21, 22);
    assertThat(filled.toArray()).containsOnly(0.1);
    assertThat(raw.toArray()).containsExactly(7);
    assertThatThrownBy(graph::launch).hasMessage("The graph is closed");
  }

  @Test
  void aGraphRefusesToRunOnWhatIsClosed() {
    GpuModule module = gpu.compile(COMMON);
    Common kernels = module.bind(Common.class);
    DeviceInts first = gpu.ints(1);
    DeviceInts second = gpu.ints(1);
    GpuGraph onFirst = gpu.capture(() -> kernels.add(1, first));
    GpuGraph onSecond = gpu.capture(() -> kernels.add(1, second));
    first.close();
    assertThatThrownBy(onFirst::launch).hasMessageContaining("buffer of 4 bytes is closed");
    module.close();
    assertThatThrownBy(onSecond::launch).hasMessage("The module is closed");
  }

  @Test
  void whatAGraphCannotHoldIsRefusedAndTheCaptureGoesOn() {
    DeviceInts values = gpu.ints(1);
    DeviceInts spare = gpu.ints(1);
    GpuStream other = gpu.newStream();
    GpuGraph graph =
        gpu.capture(
            () -> {
              for (Runnable refused :
                  List.<Runnable>of(
                      () -> gpu.ints(1),
                      values::toArray,
                      gpu::synchronize,
                      () -> gpu.stream().record(),
                      () -> other.run(() -> {}),
                      () -> gpu.capture(() -> {}))) {
                assertThatThrownBy(refused::run).hasMessageContaining("while capturing a graph");
              }
              spare.close();
              CompletableFuture.runAsync(
                      () -> {
                        assertThat(gpu.upload(new int[] {8}).toArray()).containsExactly(8);
                        gpu.synchronize();
                      },
                      work -> new Thread(work).start())
                  .join();
              values.fill(6);
            });
    graph.launch();
    assertThat(values.toArray()).containsExactly(6);
  }

  @Test
  void aCaptureSurvivesLoadingAndClosingInsideIt() {
    DeviceInts values = gpu.ints(1);
    DeviceInts pinned = gpu.ints(1, Memory.PINNED);
    DeviceInts managed = gpu.ints(1, Memory.MANAGED);
    GpuModule spare = gpu.compile(COMMON);
    GpuStream other = gpu.newStream();
    GpuGraph graph =
        gpu.capture(
            () -> {
              values.fill(1);
              pinned.close();
              managed.close();
              spare.close();
              other.close();
              gpu.compile(COMMON).bind(Common.class).add(2, values);
            });
    graph.launch();
    gpu.capture(() -> {}).launch();
    assertThat(values.toArray()).containsExactly(3);
  }

  @Test
  void completionsAreAllDoneOnceTheGpuHasClosed() {
    GpuStream stream = gpu.newStream();
    delay(stream);
    List<CompletableFuture<Void>> futures = Stream.generate(stream::completion).limit(50).toList();
    gpu.close();
    assertThat(futures).allSatisfy(future -> assertThat(future.join()).isNull());
    assertThatThrownBy(stream::completion).hasMessage("The Gpu is closed");
  }

  @Test
  void aCompletionEndsWhenAWrappedContextIsDestroyed() {
    CUcontext context = newContext();
    Gpu wrapped = Gpu.wrap(context);
    CompletableFuture<Void> gate = new CompletableFuture<>();
    wrapped.withContext(
        () -> cuLaunchHostFunc(wrapped.stream().handle(), data -> gate.join(), null));
    CompletableFuture<Void> queued = wrapped.stream().completion();
    gate.completeOnTimeout(null, 50, TimeUnit.MILLISECONDS);
    context.close();
    assertThat(queued.handle((done, failure) -> "ended")).succeedsWithin(Duration.ofSeconds(20));
    assertThatThrownBy(wrapped.stream().completion()::join).hasMessageContaining("cuCtxDestroy");
    assertThatThrownBy(() -> wrapped.ints(1)).hasMessageContaining("cuCtxDestroy");
    wrapped.close();
  }

  @Test
  void whatIsClosedInAHostFunctionIsReleased() {
    GpuStream stream = gpu.newStream();
    CUstream handle = stream.handle();
    gpu.withContext(() -> cuLaunchHostFunc(handle, data -> stream.close(), null));
    gpu.synchronize();
    assertThatThrownBy(
            () -> {
              while (true) {
                JCudaDriver.cuStreamQuery(handle);
                Thread.sleep(1);
              }
            })
        .hasMessageContaining("cuStreamDestroy");
  }

  @Test
  void anExceptionEndsTheCapture() {
    DeviceInts values = gpu.ints(1);
    assertThatThrownBy(
            () ->
                gpu.capture(
                    () -> {
                      values.fill(1);
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
    assertThat(values.toArray()).containsExactly(0);
  }
}
