package cu4j.tests.safe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.GpuStream;
import cu4j.Grid;
import cu4j.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ThreadTest extends WithGpu {
  private static ExecutorService virtualThreads() throws ReflectiveOperationException {
    return (ExecutorService)
        Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  @Test
  void closingDuringUseOnOtherThreadsFailsThemCleanly() {
    for (int round = 0; round < 10; round++) {
      Gpu own = Gpu.open();
      Common kernels = own.compile(COMMON).bind(Common.class);
      DeviceInts values = own.ints(64);
      CompletableFuture<Void> started = new CompletableFuture<>();
      Supplier<String> launchUntilClosed =
          () -> {
            try (GpuStream stream = own.newStream()) {
              while (true) {
                stream.run(() -> kernels.add(1, values));
                stream.synchronize();
                started.complete(null);
              }
            } catch (IllegalStateException e) {
              return e.getMessage();
            }
          };
      var users = List.of(onNewThread(launchUntilClosed), onNewThread(launchUntilClosed));
      CompletableFuture.anyOf(started, users.get(0)).join();
      if (round % 2 == 0) {
        values.close();
      }
      own.close();
      assertThat(users).allSatisfy(user -> assertThat(user.join()).endsWith("is closed"));
    }
  }

  @Test
  @Tag("jdk21")
  void tenThousandVirtualThreadsShareOneGpu() throws Exception {
    Common kernels = common();
    ExecutorService virtual = virtualThreads();
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      int id = i;
      tasks.add(
          () -> {
            try (DeviceInts value = gpu.upload(new int[] {id})) {
              Thread.yield();
              if (id % 500 == 0) {
                gpu.capture(() -> kernels.add(id, value)).launch();
                gpu.stream().completion().join();
              } else {
                kernels.add(id, value);
              }
              assertThat(current()).isEqualTo(new CUcontext());
              return value.toArray()[0];
            }
          });
    }
    List<Future<Integer>> results = virtual.invokeAll(tasks);
    virtual.shutdown();
    for (int i = 0; i < results.size(); i++) {
      assertThat(results.get(i).get()).isEqualTo(2 * i);
    }
  }

  @Test
  @Tag("jdk21")
  void virtualThreadsThatWaitForOneStreamHoldNoOtherUp() throws Exception {
    Common kernels = common();
    GpuStream held = gpu.newStream();
    gpu.ints(1).close();
    CompletableFuture<Void> gate = hold(held);
    ExecutorService virtual = virtualThreads();
    CountDownLatch started = new CountDownLatch(300);
    List<Future<?>> waiters = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      waiters.add(
          virtual.submit(
              () -> {
                started.countDown();
                held.synchronize();
              }));
    }
    started.await();
    Future<int[]> other =
        virtual.submit(
            () -> {
              DeviceInts values = gpu.ints(1);
              kernels.add(3, values);
              return values.toArray();
            });
    assertThat(other.get()).containsExactly(3);
    assertThat(gate).isNotDone();
    gate.complete(null);
    for (Future<?> waiter : waiters) {
      waiter.get();
    }
  }

  @Test
  @Tag("jdk21")
  void aVirtualThreadCanDoEverythingAndGetsWholeErrors() throws Exception {
    Callable<int[]> work =
        () -> {
          try (Gpu own = Gpu.open();
              GpuStream stream = own.newStream();
              DeviceInts values = own.ints(2, Memory.PINNED)) {
            Common kernels = own.compile(COMMON).bind(Common.class);
            own.time(() -> stream.run(() -> kernels.add(2, values)));
            values.onHost(host -> host.put(0, host.get(1) + 1));
            own.withContext(() -> assertThat(current()).isEqualTo(own.handle()));
            assertThatThrownBy(() -> kernels.add(Grid.of(1, 2048), 1, 1, values))
                .isInstanceOf(CudaException.class)
                .hasMessageContainingAll("2048", "1024");
            assertThat(current()).isEqualTo(new CUcontext());
            return values.toArray();
          }
        };
    assertThat(virtualThreads().submit(work).get()).containsExactly(3, 2);
  }
}
