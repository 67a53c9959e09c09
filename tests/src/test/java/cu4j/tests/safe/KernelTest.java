package cu4j.tests.safe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.DeviceDoubles;
import cu4j.DeviceFloats;
import cu4j.DeviceInts;
import cu4j.DeviceLongs;
import cu4j.GpuModule;
import cu4j.GpuStream;
import cu4j.Grid;
import cu4j.Kernel;
import cu4j.Source;
import cu4j.internal.compile.CompileRequest;
import cu4j.internal.compile.CompileService;
import cu4j.internal.compile.SourceText;
import cu4j.internal.compile.Target;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.OutOfScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelTest extends WithGpu {
  private static final String SOURCE =
      """
      struct Inner { char tag; double weight; };
      struct Outer { short id; Inner inner; const int *table; bool flag; };
      __global__ void unpack(char before, Outer s, double *out) {
        out[0] = before; out[1] = s.id; out[2] = s.inner.tag; out[3] = s.inner.weight;
        out[4] = s.table[1]; out[5] = s.flag;
      }
      __global__ void every(bool a, char b, short c, unsigned short d, int e, long long f, float g,
                            double h, double *out) {
        out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g;
        out[7] = h;
      }
      template <class T, int N> __global__ void put(T *out) { *out = N; }
      __global__ void scale(float factor, float *value) { *value *= factor; }
      extern "C" __global__ void plain(long long n, float x, float *out) { *out = n + x; }
      __global__ void isNull(const void *pointer, int *out) { *out = pointer == nullptr; }
      __constant__ int table[3];
      namespace ns { __device__ long long counter = 5; }
      __global__ void count() { ns::counter += table[2]; }
      """;

  private record Inner(byte tag, double weight) {}

  private record Outer(short id, Inner inner, DeviceInts table, boolean flag) {}

  private record Chain(int value, Chain next) {}

  private interface Kernels {
    void unpack(Grid grid, byte before, Outer outer, DeviceDoubles out);

    void every(
        Grid grid,
        boolean a,
        byte b,
        short c,
        char d,
        int e,
        long f,
        float g,
        double h,
        DeviceDoubles out);

    void put(Grid grid, DeviceFloats out);

    @Kernel.Name("put<int, 3>")
    void putThree(Grid grid, DeviceInts out);

    void count(Grid grid);

    @Override
    String toString();
  }

  private GpuModule module() {
    return gpu.compile(
        Source.text(SOURCE).instantiate("put<float, 1>", "put<int, 2>").instantiate("put<int, 3>"));
  }

  @Test
  void everyPrimitiveArrives() {
    DeviceDoubles out = gpu.doubles(8);
    module()
        .bind(Kernels.class)
        .every(
            ONE_THREAD, true, (byte) 2, (short) -3, (char) 65000, -5, 1L << 40, 0.5f, 1e100, out);
    assertThat(out.toArray()).containsExactly(1, 2, -3, 65000, -5, 0x1p40, 0.5, 1e100);
  }

  @Test
  void recordsHaveTheLayoutOfC() {
    DeviceDoubles out = gpu.doubles(6);
    DeviceInts table = gpu.upload(new int[] {4, 5});
    Outer outer = new Outer((short) 2, new Inner((byte) 3, 4.5), table, true);
    Kernels kernels = module().bind(Kernels.class);
    kernels.unpack(ONE_THREAD, (byte) 1, outer, out);
    assertThat(out.toArray()).containsExactly(1, 2, 3, 4.5, 5, 1);
    assertThatThrownBy(
            () ->
                kernels.unpack(ONE_THREAD, (byte) 1, new Outer((short) 0, null, table, true), out))
        .hasMessage("Outer.inner is null");
    table.close();
    assertThatThrownBy(() -> kernels.unpack(ONE_THREAD, (byte) 1, outer, out))
        .hasMessageContaining("is closed");
  }

  @Test
  void aTemplateIsChosenByTypesOrByName() {
    GpuModule module = module();
    Kernels kernels = module.bind(Kernels.class);
    DeviceFloats floats = gpu.floats(1);
    DeviceInts ints = gpu.ints(2);
    kernels.put(ONE_THREAD, floats);
    kernels.putThree(ONE_THREAD, ints);
    module.kernel("put<int,2>").launch(ONE_THREAD, ints.slice(1, 1));
    assertThat(floats.toArray()).containsExactly(1);
    assertThat(ints.toArray()).containsExactly(3, 2);
    assertThat(kernels.toString()).contains("Kernels");
    assertThat(new HashSet<>(List.of(kernels))).contains(kernels);
  }

  @Test
  @SuppressWarnings("UnusedMethod") // Binding them is the test.
  void anInterfaceThatDoesNotFitIsRefusedWhenBound() {
    interface TooFew {
      void scale(Grid grid, float factor);
    }
    interface WrongSize {
      void scale(Grid grid, double factor, DeviceFloats value);
    }
    interface WrongKind {
      void scale(Grid grid, int factor, DeviceFloats value);
    }
    interface WrongElement {
      void scale(Grid grid, float factor, DeviceInts value);
    }
    interface Swapped {
      void plain(Grid grid, DeviceFloats out, float x, long n);
    }
    interface PlainKind {
      void plain(Grid grid, long n, int x, DeviceFloats out);
    }
    interface WrongStruct {
      void unpack(Grid grid, byte before, Inner inner, DeviceDoubles out);
    }
    interface Ambiguous {
      void put(Grid grid, DeviceInts out);
    }
    interface NoGrid {
      void count();
    }
    interface Array {
      void scale(Grid grid, float factor, float[] value);
    }
    interface Endless {
      void scale(Grid grid, Chain chain);
    }
    interface Misspelt {
      void scael(Grid grid);
    }
    GpuModule module = module();
    Map.ofEntries(
            Map.entry(TooFew.class, "scale(float, float*) takes 2 arguments, not 1"),
            Map.entry(WrongSize.class, "must be float (4 bytes), not double (8 bytes)"),
            Map.entry(WrongKind.class, "must be float (4 bytes), not int (4 bytes)"),
            Map.entry(WrongElement.class, "must be float* (8 bytes), not DeviceInts"),
            Map.entry(Swapped.class, "must be a pointer (8 bytes), not long"),
            Map.entry(PlainKind.class, "must be float (4 bytes), not int"),
            Map.entry(WrongStruct.class, "must be Outer (40 bytes), not Inner (16 bytes)"),
            Map.entry(Ambiguous.class, "put<int, 2>(int*)\n  put<int, 3>(int*)"),
            Map.entry(NoGrid.class, "NoGrid.count must return void and take a Grid first"),
            Map.entry(Array.class, "Array.scale: A kernel cannot take a float[]"),
            Map.entry(Endless.class, "Chain holds itself"),
            Map.entry(Misspelt.class, "scale(float, float*)"),
            Map.entry(String.class, "not an interface"))
        .forEach(
            (type, message) ->
                assertThatThrownBy(() -> module.bind(type), "%s", type)
                    .hasMessageContaining(message));
  }

  @Test
  void varargsAreCheckedAndIntegersFitted() {
    GpuModule module = module();
    Kernel plain = module.kernel("plain");
    DeviceFloats out = gpu.floats(1);
    plain.launch(ONE_THREAD, -3, 0.5f, out);
    assertThatThrownBy(() -> plain.launch(ONE_THREAD, 1, 0.5, out))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("Argument 1 of plain", "float (4 bytes)", "double (8 bytes)");
    assertThatThrownBy(() -> plain.launch(ONE_THREAD, 1, 0.5f, out, 1))
        .hasMessageContaining("3 arguments, not 4");
    assertThatThrownBy(() -> plain.launch(ONE_THREAD, 1, 0.5f, null))
        .isInstanceOf(NullPointerException.class)
        .hasMessageContaining("Argument 2");
    assertThatThrownBy(() -> plain.launch(ONE_THREAD, 1, 0.5f, Pointer.to(new float[1])))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> gpu.compile(COMMON).kernel("add").launch(ONE_THREAD, 1L << 32, 1, out))
        .hasMessageContaining("must be int (4 bytes), not long");
    assertThat(out.toArray()).containsExactly(-2.5f);
    DeviceInts isNull = gpu.ints(1);
    module.kernel("isNull").launch(ONE_THREAD, gpu.floats(0), isNull);
    assertThat(isNull.toArray()).containsExactly(1);
  }

  @Test
  void globalsAndConstantsAreFoundByName() {
    GpuModule module = module();
    module.global("table").asInts().copyFrom(new int[] {0, 0, 30});
    module.bind(Kernels.class).count(ONE_THREAD);
    DeviceLongs counter = module.global("ns::counter").asLongs();
    module.global("ns::counter").close();
    assertThat(counter.toArray()).containsExactly(35);
    assertThatThrownBy(() -> module.global("absent")).hasMessageContaining("absent");
    Kernel count = module.kernel("count");
    count.launch(ONE_THREAD);
    module.close();
    assertThatThrownBy(counter::toArray).hasMessageContaining("is closed");
    assertThatThrownBy(() -> count.launch(ONE_THREAD)).hasMessage("The module is closed");
  }

  @Test
  void readingAGlobalWaitsForKernelsOnEveryStream() {
    GpuModule module = module();
    module.global("table").asInts().fill(1);
    DeviceLongs counter = module.global("ns::counter").asLongs();
    Kernel count = module.kernel("count");
    gpu.synchronize();
    GpuStream other = gpu.newStream();
    delay(other);
    other.run(() -> count.launch(ONE_THREAD));
    assertThat(counter.toArray()).containsExactly(6);
  }

  @Test
  void modulesComeFromFilesResourcesAndPtx(@TempDir Path temp) throws IOException {
    String source = "#include <value.h>\n__global__ void fromResource(int *out) { *out = A + B; }";
    Path headers = Files.createDirectory(temp.resolve("headers"));
    Files.writeString(headers.resolve("value.h"), "#define A 42000");
    Path file = Files.writeString(temp.resolve("k.cu"), source);
    SourceText resource = SourceText.read(getClass(), "/compile/main.cu");
    String ptx = CompileService.compile(CompileRequest.of(resource), new Target(75, true)).ptx();
    for (GpuModule module :
        List.of(
            gpu.compile(Source.file(file).include(headers).define("B", "2 * 3").options("-G")),
            gpu.compile(Source.resource(getClass(), "/compile/main.cu")),
            gpu.load(Files.writeString(temp.resolve("k.ptx"), ptx)),
            gpu.load(ptx.getBytes(UTF_8)))) {
      DeviceInts out = gpu.ints(1);
      module.kernel("fromResource").launch(ONE_THREAD, out);
      assertThat(out.toArray()).containsExactly(42006);
    }
    assertThatThrownBy(() -> gpu.load(getClass(), "/compile/main.cu"))
        .hasMessageContaining("source");
  }

  @Test
  void loadedPtxStillTellsTypes() {
    SourceText source = SourceText.of(SOURCE, "k.cu");
    byte[] ptx = CompileService.compile(CompileRequest.of(source), new Target(75, true)).image();
    assertThatThrownBy(() -> gpu.load(ptx).kernel("plain").launch(ONE_THREAD, 1, 1, gpu.floats(1)))
        .hasMessageContaining("must be float (4 bytes), not int");
  }

  @Test
  @NotOnSimulator(OutOfScope.CUBINS)
  void aCubinIsCheckedByItsSizesAndNames() {
    int capability =
        10 * gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
            + gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    CompileRequest request = CompileRequest.of(SourceText.of(SOURCE, "k.cu"));
    GpuModule module =
        gpu.load(CompileService.compile(request, new Target(capability, false)).image());
    DeviceFloats out = gpu.floats(1);
    module.kernel("plain").launch(ONE_THREAD, 2L, 0.5f, out);
    module.kernel("scale").launch(ONE_THREAD, 2f, out);
    assertThatThrownBy(() -> module.kernel("plain").launch(ONE_THREAD, 2L, 0.5, out))
        .hasMessageContaining("(4 bytes), not double");
    assertThatThrownBy(() -> module.kernel("scale").launch(ONE_THREAD, 2, out))
        .hasMessageContaining("must be float");
    assertThat(out.toArray()).containsExactly(5);
  }
}
