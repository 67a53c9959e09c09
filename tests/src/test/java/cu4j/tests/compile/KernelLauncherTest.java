package cu4j.tests.compile;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxGetDevice;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.internal.compile.CompileService;
import cu4j.internal.compile.Target;
import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.OutOfScope;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.dim3;
import jcuda.utils.KernelLauncher;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@OnDevice
class KernelLauncherTest {
  private static final String SOURCE =
      """
      extern "C" __global__ void store(int *out, int value) { *out = value; }
      extern "C" __global__ void shape(int *out) {
        extern __shared__ int scratch[];
        scratch[threadIdx.x] = 1;
        atomicAdd(out, scratch[threadIdx.x]);
      }
      extern "C" __global__ void every(int *out, char a, short b, int c, long long d, float e,
                                       double f, bool g) {
        *out = a + b + c + (int)(d >> 32) + (int)e + (int)f + g;
      }
      namespace deep { __global__ void unique(int *out) { *out = 11; } }
      __global__ void twin(int *out) { *out = 21; }
      __global__ void twin(int *out, int value) { *out = value; }
      template <int N> __global__ void constant(int *out) { *out = N; }
      """;

  @RegisterExtension final PrivateCache cache = new PrivateCache();
  @TempDir Path temp;
  private final CUdeviceptr out = new CUdeviceptr();

  @BeforeEach
  void allocate() {
    cuMemAlloc(out, Sizeof.INT);
    cuMemsetD32(out, 0, 1);
  }

  @AfterEach
  void free() {
    KernelLauncher.setCompilerPath(null);
    out.close();
  }

  private int call(KernelLauncher launcher, Object... rest) {
    launcher.call(Stream.concat(Stream.of(out), Stream.of(rest)).toArray());
    int[] result = new int[1];
    cuMemcpyDtoH(Pointer.to(result), out, Sizeof.INT);
    return result[0];
  }

  private static String ptx() {
    return CompileService.compile(CompileServiceTest.request(SOURCE), CompileServiceTest.PTX).ptx();
  }

  @Test
  void takesEveryKindOfNumber() {
    KernelLauncher every = KernelLauncher.compile(SOURCE, "every");
    assertThat(call(every, (byte) 1, (short) 20, 300, 4000L << 32, 5e4f, 6e5, true))
        .isEqualTo(654322);
    assertThat(call(every, 1, 20, 300L, -1, 0f, 0d, 0)).isEqualTo(320);
    assertThat(call(every.forFunction("store"), 7, "surplus".length())).isEqualTo(7);
  }

  @Test
  void startsAsOneThreadAndTakesEveryShape() {
    KernelLauncher shape = KernelLauncher.compile(SOURCE, "shape").setSharedMemSize(64);
    assertThat(call(shape)).isEqualTo(1);
    assertThat(call(shape.setGridSize(2, 3).setBlockSize(4, 1, 1))).isEqualTo(1 + 24);
    try (CUstream stream = new CUstream()) {
      cuStreamCreate(stream, CU_STREAM_NON_BLOCKING);
      shape.setup(new dim3(1, 2, 5), new dim3(10, 1, 1), 40, stream);
      assertThat(call(shape)).isEqualTo(25 + 100);
    }
  }

  @Test
  void refusesWrongArgumentsBeforeTheLaunch() {
    KernelLauncher store = KernelLauncher.compile(SOURCE, "store");
    KernelLauncher every = store.forFunction("every");
    assertThatThrownBy(() -> store.call(out))
        .hasMessageContainingAll("store", "2 arguments, not 1");
    assertThatThrownBy(() -> store.call(out, 1f)).hasMessageContainingAll("Argument 1", "float");
    assertThatThrownBy(() -> store.call(1, out)).hasMessageContainingAll("Argument 0", "pointer");
    assertThatThrownBy(() -> store.call(out, 1L << 40)).hasMessageContaining("1099511627776");
    assertThatThrownBy(() -> store.call(out, null)).hasMessageContaining("is null");
    assertThatThrownBy(() -> store.call(new int[1], 1)).hasMessageContaining("int[]");
    assertThatThrownBy(() -> store.call(Pointer.to(new int[1]), 1))
        .isInstanceOf(CudaException.class)
        .hasMessageContaining("Java heap");
    assertThatThrownBy(() -> every.call(out, 0, 0, 0, 0, 1.0, 1.0, 0))
        .isInstanceOf(CudaException.class)
        .hasMessageContainingAll("Argument 5", "float (4 bytes)", "double (8 bytes)");
    assertThatThrownBy(() -> every.call(out, 0, 0, 0, 0, 1f, 1f, 0))
        .hasMessageContainingAll("Argument 6", "float (4 bytes)", "double (8 bytes)");
    assertThat(call(store, 5)).isEqualTo(5);
  }

  @Test
  void findsAUniqueCppName() throws IOException {
    String file = Files.writeString(temp.resolve("k.ptx"), ptx()).toString();
    for (KernelLauncher unique :
        List.of(KernelLauncher.compile(SOURCE, "unique"), KernelLauncher.load(file, "unique"))) {
      assertThat(call(unique)).isEqualTo(11);
      assertThat(call(unique.forFunction("twin(int*)"))).isEqualTo(21);
      assertThat(call(unique.forFunction("deep::unique"))).isEqualTo(11);
      assertThatThrownBy(() -> unique.forFunction("twin"))
          .hasMessageContainingAll("twin(int*)", "twin(int*, int)");
      assertThatThrownBy(() -> unique.forFunction("uniqe"))
          .hasMessageContainingAll("uniqe", "deep::unique", "store");
    }
    assertThat(call(KernelLauncher.compile(SOURCE, "constant<3 * 11>"))).isEqualTo(33);
  }

  @Test
  void createCompilesAFileWithOptionsAndLeavesNothingBesideIt() throws IOException {
    Path file = temp.resolve("my kernel.cu");
    Files.writeString(file, CompileServiceTest.STORE + "\r\n", UTF_16);
    String name = file.toString();
    assertThat(call(KernelLauncher.create(name, "store", "-D VALUE=8", "-arch sm_20")))
        .isEqualTo(8);
    assertThat(call(KernelLauncher.create(name, "store", true, "-DVALUE=9"))).isEqualTo(9);
    assertThat(temp.toFile().list()).containsExactly("my kernel.cu");
  }

  @Test
  void withNoCompilerCreateLoadsOnlyANewerPtx() throws IOException {
    String source = Files.writeString(temp.resolve("k.cu"), SOURCE).toString();
    Path ptx = Files.writeString(temp.resolve("k.ptx"), ptx());
    KernelLauncher.setCompilerPath(temp.toString());
    assertThat(call(KernelLauncher.create(source, "store"), 3)).isEqualTo(3);
    Files.setLastModifiedTime(ptx, FileTime.fromMillis(0));
    assertThatThrownBy(() -> KernelLauncher.create(source, "store"))
        .hasMessageContainingAll("Cannot compile " + source, "nvcc");
  }

  @Test
  void loadsPtxFromAStream() {
    InputStream in = new ByteArrayInputStream(ptx().getBytes(UTF_8));
    assertThat(call(KernelLauncher.load(in, "store"), 4)).isEqualTo(4);
  }

  @Test
  @NotOnSimulator(OutOfScope.CUBINS)
  void loadsACubin() {
    CUdevice device = new CUdevice();
    cuCtxGetDevice(device);
    byte[] cubin =
        CompileService.compile(CompileServiceTest.request(SOURCE), Target.of(device)).image();
    KernelLauncher unique = KernelLauncher.load(new ByteArrayInputStream(cubin), "unique");
    assertThat(call(unique)).isEqualTo(11);
    assertThat(call(unique.forFunction("store"), 4)).isEqualTo(4);
  }

  @Test
  void worksInTheCurrentContextAndCallsFromAnyThread() {
    CUcontext before = new CUcontext();
    cuCtxGetCurrent(before);
    KernelLauncher store = KernelLauncher.compile(SOURCE, "store");
    CompletableFuture.runAsync(() -> store.call(out, 6), work -> new Thread(work).start()).join();
    CUcontext after = new CUcontext();
    cuCtxGetCurrent(after);
    assertThat(after).isEqualTo(before);
    assertThat(call(store.forFunction("shape").setSharedMemSize(4))).isEqualTo(7);
  }

  @Test
  void refusesADeviceThatIsNotThere() {
    assertThatThrownBy(() -> KernelLauncher.setDeviceNumber(99))
        .hasMessageContaining("no device 99");
  }

  @Test
  void startsCudaLeavesThePrimaryContextCurrentAndAlwaysThrows() {
    assertThat(ChildJvm.of(FreshProgram.class).run().assertSuccess())
        .contains("event: 0", "primary: true", "after reset: 0", "2048", "1024");
  }

  static final class FreshProgram {
    public static void main(String[] args) {
      JCudaDriver.setExceptionsEnabled(false);
      String source = "__global__ void nothing() {}";
      KernelLauncher.compile(source, "nothing").call();
      System.out.println("event: " + cuEventCreate(new CUevent(), 0));
      CUdevice device = new CUdevice();
      CUcontext primary = new CUcontext();
      CUcontext current = new CUcontext();
      cuDeviceGet(device, 0);
      cuDevicePrimaryCtxRetain(primary, device);
      cuCtxGetCurrent(current);
      System.out.println("primary: " + primary.equals(current));
      cuDevicePrimaryCtxReset(device);
      KernelLauncher launcher = KernelLauncher.compile(source, "nothing");
      System.out.println("after reset: " + cuEventCreate(new CUevent(), 0));
      try {
        launcher.setBlockSize(2048, 1, 1).call();
      } catch (CudaException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
