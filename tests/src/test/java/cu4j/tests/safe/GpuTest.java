package cu4j.tests.safe;

import static jcuda.driver.JCudaDriver.CU_STREAM_PER_THREAD;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.Addresses;
import cu4j.DeviceBytes;
import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.GpuEvent;
import cu4j.GpuGraph;
import cu4j.GpuModule;
import cu4j.GpuStream;
import cu4j.Grid;
import cu4j.Memory;
import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.SimulatorOnly;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

class GpuTest extends WithGpu {
  private static CUcontext useAGpuAndFail() {
    try (Gpu own = Gpu.open()) {
      DeviceInts values = own.upload(new int[] {1});
      own.compile(COMMON).bind(Common.class).add(1, values);
      assertThatThrownBy(() -> own.load(new byte[] {1, 2, 3})).isInstanceOf(CudaException.class);
      assertThat(values.toArray()).containsExactly(2);
    }
    return current();
  }

  @Test
  void theCallersContextIsLeftAsItWas() {
    assertThat(onNewThread(GpuTest::useAGpuAndFail).join()).isEqualTo(new CUcontext());
    try (CUcontext own = newContext()) {
      assertThat(useAGpuAndFail()).isEqualTo(own);
      try (Gpu wrapped = Gpu.wrap(own)) {
        assertThat(wrapped.handle()).isEqualTo(own);
        DeviceInts there = wrapped.upload(new int[] {4, 5});
        DeviceInts here = gpu.ints(2);
        here.copyFrom(there);
        assertThat(here.toArray()).containsExactly(4, 5);
        assertThatThrownBy(() -> gpu.wrap(wrapped.stream().handle()))
            .hasMessageContaining("another context");
      }
      assertThat(cuCtxSynchronize()).isZero();
    }
  }

  @Test
  void closingReleasesAllThatItMade() {
    Gpu own = Gpu.open();
    DeviceBytes device = own.bytes(1 << 20);
    DeviceBytes pinned = own.bytes(1 << 20, Memory.PINNED);
    DeviceBytes managed = own.bytes(1 << 20, Memory.MANAGED);
    GpuModule module = own.compile(COMMON);
    GpuGraph graph = own.capture(() -> device.fill((byte) 1));
    long[] addresses = {device.address(), pinned.address(), managed.address()};
    CUstream stream = own.newStream().handle();
    CUevent event = own.stream().record().handle();
    CUmodule code = module.handle();
    CUgraphExec executable = graph.handle();
    own.close();
    own.close();
    device.close();
    for (long address : addresses) {
      assertThatThrownBy(() -> gpu.wrap(address, 1)).isInstanceOf(RuntimeException.class);
    }
    assertThatThrownBy(() -> cuStreamQuery(stream)).hasMessageContaining("cuStreamDestroy");
    assertThatThrownBy(() -> cuEventQuery(event)).hasMessageContaining("cuEventDestroy");
    assertThatThrownBy(() -> cuModuleUnload(code)).hasMessageContaining("cuModuleUnload");
    assertThatThrownBy(() -> cuGraphLaunch(executable, null))
        .hasMessageContaining("cuGraphExecDestroy");
    assertThatThrownBy(() -> own.ints(1)).hasMessage("The Gpu is closed");
    assertThatThrownBy(graph::launch).hasMessage("The Gpu is closed");
  }

  @Test
  void thereIsNoGpuBeyondTheCount() {
    assertThat(gpu.name()).isNotBlank().doesNotContain("\0");
    assertThatThrownBy(() -> Gpu.open(Gpu.count())).hasMessageContaining("no GPU " + Gpu.count());
  }

  @Test
  void aCopyBetweenGpusKeepsItsOrderWithBoth() {
    try (Gpu other = Gpu.open(Gpu.count() - 1)) {
      DeviceInts source = gpu.ints(2);
      DeviceInts target = other.ints(2);
      delay(gpu.stream());
      source.fill(7);
      target.copyFrom(source);
      source.fill(8);
      source.close();
      assertThat(target.toArray()).containsExactly(7, 7);
      assertThatThrownBy(() -> common().add(1, target)).hasMessageContaining("another Gpu");
    }
  }

  @Test
  @SimulatorOnly
  void twoDevicesWorkTogether() {
    String output =
        ChildJvm.of(TwoDevices.class).property("cu4j.simulator.devices", "2").run().assertSuccess();
    assertThat(output).contains("[12, 13]");
  }

  static final class TwoDevices {
    public static void main(String[] args) {
      try (Gpu first = Gpu.open(0);
          Gpu second = Gpu.open(1)) {
        DeviceInts here = first.upload(new int[] {1, 2});
        DeviceInts there = second.ints(2);
        first.compile(COMMON).bind(Common.class).add(1, here);
        there.copyFrom(here);
        second.compile(COMMON).bind(Common.class).add(10, there);
        here.copyFrom(there);
        System.out.println(Arrays.toString(here.toArray()));
      }
    }
  }

  @Test
  void handlesAndAddressesGoBothWaysAndOwnNothing() {
    DeviceInts values = gpu.upload(new int[] {1, 2, 3});
    GpuStream stream = gpu.newStream();
    GpuModule module = gpu.compile(COMMON);
    GpuGraph graph = gpu.capture(() -> values.slice(0, 1).fill(50));
    CUstream byAddress = Addresses.into(new CUstream(), Addresses.of(stream.handle()));
    try (DeviceBytes tail = gpu.wrap(values.slice(1, 2).address(), 8);
        GpuStream sameStream = gpu.wrap(byAddress);
        GpuModule sameModule = gpu.wrap(module.handle());
        GpuGraph sameGraph = gpu.wrap(graph.handle())) {
      sameStream.run(() -> sameModule.bind(Common.class).add(10, tail.asInts()));
      sameStream.run(sameGraph::launch);
      try (GpuEvent sameEvent = gpu.wrap(stream.record().handle())) {
        sameEvent.synchronize();
      }
    }
    values.pointer().close();
    stream.handle().close();
    module.handle().close();
    gpu.handle().close();
    Pointer parameters =
        Pointer.to(Pointer.to(values.pointer()), Pointer.to(values.slice(2, 1).pointer()));
    CUfunction copy = module.kernel("copy").handle();
    gpu.withContext(
        () -> cuLaunchKernel(copy, 1, 1, 1, 1, 1, 1, 0, stream.handle(), parameters, null));
    stream.synchronize();
    assertThat(values.toArray()).containsExactly(50, 12, 50);
  }

  @Test
  void whatCannotBeWrappedIsRefused() {
    try (CUdeviceptr memory = new CUdeviceptr()) {
      gpu.withContext(() -> cuMemAlloc(memory, 1024));
      assertThatThrownBy(() -> gpu.wrap(memory.withByteOffset(24), 1001))
          .hasMessageContainingAll("1001", "1000");
      assertThatThrownBy(() -> gpu.wrap(memory, -1)).hasMessageContaining("-1 bytes");
      assertThatThrownBy(() -> Addresses.into(memory, 1)).hasMessageContaining("new handle");
    }
    assertThatThrownBy(() -> gpu.wrap(0x1000, 4)).hasMessageContaining("0x1000");
    assertThatThrownBy(() -> gpu.wrap(CU_STREAM_PER_THREAD)).hasMessageContaining("each thread");
  }

  @Test
  void memoryThatOtherCodeHasFreedReachesNoKernel() {
    Common kernels = common();
    DeviceInts lent = gpu.ints(1, Memory.MANAGED);
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAlloc(memory, Integer.BYTES);
    DeviceInts borrowed = gpu.wrap(memory, Integer.BYTES).asInts();
    gpu.synchronize();
    cuMemFree(lent.pointer());
    cuMemFree(memory);
    for (DeviceInts freed : List.of(lent, borrowed)) {
      assertThatThrownBy(() -> kernels.add(1, freed)).hasMessageContaining("freed by cuMemFree");
    }
  }

  @Test
  void aSlicesAddressHasItsOffset() {
    DeviceInts values = gpu.ints(4);
    assertThat(values.slice(3, 1).address() - values.address()).isEqualTo(12);
    assertThatThrownBy(() -> Addresses.of(Pointer.to(new int[1])))
        .hasMessageContaining("Java heap");
  }

  @Test
  void aBufferOutlivesTheContextsThatCopiedFromIt() {
    DeviceInts source = gpu.upload(new int[] {1, 2});
    try (CUcontext own = newContext();
        Gpu other = Gpu.wrap(own)) {
      other.ints(2).copyFrom(source);
    }
    assertThat(source.toArray()).containsExactly(1, 2);
  }

  @Test
  void aWrappedNullStreamIsThatOfTheGpusContext() {
    Common kernels = common();
    DeviceInts values = gpu.ints(1);
    GpuStream nullStream = gpu.wrap(new CUstream());
    try (CUcontext own = newContext()) {
      nullStream.run(() -> kernels.add(3, values));
      kernels.add(4, values);
      assertThat(current()).isEqualTo(own);
    }
    assertThat(values.toArray()).containsExactly(7);
  }

  @Test
  void aRefusedLaunchIsExplainedOnAThreadWithNoContext() {
    Common kernels = common();
    DeviceInts values = gpu.ints(1);
    assertThat(
            onNewThread(
                    () -> {
                      assertThatThrownBy(() -> kernels.add(Grid.of(1, 2048), 1, 1, values))
                          .hasMessageContainingAll("add", "2048", "1024");
                      kernels.add(Grid.filling().sharedBytes(16), 1, 5, values);
                      return current();
                    })
                .join())
        .isEqualTo(new CUcontext());
    assertThat(values.toArray()).containsExactly(5);
  }

  @Test
  void aGpuKeepsNothingThatWasClosed() {
    List<WeakReference<Object>> closed = useAndClose();
    for (int round = 0; round < 20 && closed.stream().anyMatch(r -> r.get() != null); round++) {
      System.gc();
    }
    assertThat(closed).allSatisfy(reference -> assertThat(reference.get()).isNull());
  }

  private List<WeakReference<Object>> useAndClose() {
    try (GpuModule module = gpu.compile(COMMON);
        GpuStream stream = gpu.newStream();
        DeviceInts values = gpu.ints(1);
        GpuGraph graph = gpu.capture(() -> module.bind(Common.class).add(1, values));
        GpuEvent event = stream.record()) {
      stream.run(graph::launch);
      return Stream.<Object>of(module, stream, values, graph, event)
          .map(WeakReference::new)
          .toList();
    }
  }
}
