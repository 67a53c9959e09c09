package cu4j.tests.compat;

import static cu4j.tests.faults.Refusals.assertMistake;
import static cu4j.tests.faults.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_SIGNED_INT32;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_WALL_TIME;
import static jcuda.driver.CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_PTX;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.JCudaDriver.CU_TRSF_READ_AS_INTEGER;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDetach;
import static jcuda.driver.JCudaDriver.cuCtxPushCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceComputeCapability;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuFuncSetBlockShape;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuLaunchGrid;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataEx;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuParamSetSize;
import static jcuda.driver.JCudaDriver.cuParamSetf;
import static jcuda.driver.JCudaDriver.cuParamSeti;
import static jcuda.driver.JCudaDriver.cuParamSetv;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuStreamWaitEvent;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress;
import static jcuda.driver.JCudaDriver.cuTexRefSetFlags;
import static jcuda.driver.JCudaDriver.cuTexRefSetFormat;
import static jcuda.driver.JCudaDriver.setExceptionsEnabled;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.faults.Kernels;
import cu4j.tests.faults.LogLines;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.OutOfScope;
import cu4j.tests.support.TestDevice;
import cu4j.tests.support.TestKernels;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUtexref;
import jcuda.driver.JCudaDriver;
import jcuda.driver.JITOptions;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The ways in which JCuda's programs call, some of which only work there by luck. */
@OnDevice
class CallTest {
  private CUdeviceptr out;

  @BeforeEach
  void allocate() {
    out = Kernels.upload(-1, -1);
  }

  @AfterEach
  void free() {
    out.close();
  }

  @Test
  void aNullOrFreshStreamIsTheDefaultOne() {
    for (CUstream stream : Arrays.asList(null, new CUstream())) {
      try (CUevent event = new CUevent()) {
        cuEventCreate(event, 0);
        cuMemsetD32Async(out, stream == null ? 1 : 2, 1, stream);
        cuEventRecord(event, stream);
        cuStreamWaitEvent(stream, event, 0);
        cuStreamSynchronize(stream);
        assertThat(cuStreamQuery(stream)).isZero();
        assertThat(Kernels.download(out, 1)).containsExactly(stream == null ? 1 : 2);
      }
    }
  }

  @Test
  void noParametersMayBeSaidInEveryWay() {
    for (Pointer none : Arrays.asList(null, new Pointer(), Pointer.to(new Pointer[0]))) {
      assertThat(cuLaunchKernel(Kernels.named("nothing"), 1, 1, 1, 1, 1, 1, 0, null, none, null))
          .isZero();
    }
  }

  @Test
  void anAsyncCopyIsFinishedWithAnArrayWhenItReturns() {
    try (CUstream stream = Kernels.newStream()) {
      int[] values = {1, 2};
      cuMemcpyHtoDAsync(out, Pointer.to(values), 8, stream);
      Arrays.fill(values, 0);
      cuMemcpyDtoHAsync(Pointer.to(values), out, 8, stream);
      assertThat(values).containsExactly(1, 2);
    }
  }

  @Test
  void anIntIsWidenedAndSurplusIsIgnoredWithOneWarningEach() {
    CUfunction sized =
        TestKernels.function(
            "extern \"C\" __global__ void sized(size_t *out, size_t n) { *out = n; }", "sized");
    try (LogLines warnings = new LogLines("cu4j")) {
      for (int n = 1; n < 4; n++) {
        Kernels.launch(sized, Pointer.to(out), Kernels.ints(n), Kernels.ints(99));
        assertThat(Kernels.download(out, 2)).containsExactly(n, 0);
      }
      assertThat(warnings.lines)
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).contains("sized takes 2 arguments and was given 3"),
              line -> assertThat(line).contains("Argument 1 of sized", "widened"));
    }
  }

  @Test
  void anIntIsNotWidenedWhenNegativeOrForADoubleOrAPointer() {
    Pointer target = Pointer.to(out);
    assertMistake(
        () -> Kernels.launch(Kernels.named("storeLong"), target, Kernels.ints(-1)),
        "8 bytes",
        "given 4");
    assertMistake(
        () -> Kernels.launch(Kernels.named("storeDouble"), target, Kernels.ints(1)),
        "8 bytes",
        "given 4");
    assertMistake(
        () -> Kernels.launch(Kernels.named("store"), Kernels.ints(0), Kernels.ints(1)),
        "is a pointer");
  }

  @Test
  void aLongerSourceIsFineUnlessItIsALoneDouble() {
    CUfunction store = Kernels.named("store");
    Kernels.launch(store, Pointer.to(out), Kernels.ints(3, 4, 5));
    Kernels.launch(store, Pointer.to(out.withByteOffset(4)), Pointer.to(new long[] {6}));
    assertThat(Kernels.download(out, 2)).containsExactly(3, 6);
    assertMistake(
        () -> Kernels.launch(store, Pointer.to(out), Pointer.to(new double[] {1})), "double of 8");
  }

  @Test
  void emptyArraysMeanNoJitOptions() {
    try (CUmodule module = new CUmodule()) {
      Pointer image = Pointer.to((Kernels.ptx() + "\0").getBytes(UTF_8));
      cuModuleLoadDataEx(module, image, 0, new int[0], Pointer.to(new int[0]));
      Kernels.launch(Kernels.named(module, "store"), Pointer.to(out), Kernels.ints(8));
      assertThat(Kernels.download(out, 1)).containsExactly(8);
    }
  }

  private static JITOptions outputs() {
    JITOptions options = new JITOptions();
    options.putFloat(CU_JIT_WALL_TIME, -1);
    options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 1024);
    options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[1024]);
    return options;
  }

  @Test
  void jitOptionsGetTheirOutputs() {
    JITOptions options = outputs();
    try (CUmodule module = new CUmodule()) {
      cuModuleLoadDataJIT(module, Pointer.to(Kernels.ptx().getBytes(UTF_8)), options);
    }
    assertThat(options.getFloat(CU_JIT_WALL_TIME)).isNotNegative();
    assertThat(options.getString(CU_JIT_ERROR_LOG_BUFFER)).isEmpty();
  }

  @Test
  void jitOptionsGetTheLogOfAFailure() {
    JITOptions options = outputs();
    Pointer broken = Pointer.to(Kernels.ptx().replace("ret;", "retire;").getBytes(UTF_8));
    setExceptionsEnabled(false);
    assertThat(cuModuleLoadDataJIT(new CUmodule(), broken, options))
        .isEqualTo(CUDA_ERROR_INVALID_PTX);
    assertThat(options.getString(CU_JIT_ERROR_LOG_BUFFER)).contains("line", "retire");
    assertThat(options.getInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)).isBetween(1, 1023);
  }

  @Test
  void theLegacyLaunchRuns() {
    CUfunction mixed = Kernels.named("mixed");
    cuFuncSetBlockShape(mixed, 1, 1, 1);
    cuParamSetv(mixed, 0, Pointer.to(out), Sizeof.POINTER);
    cuParamSeti(mixed, Sizeof.POINTER, 1);
    int offset = JCudaDriver.align(Sizeof.POINTER + Sizeof.INT, Sizeof.DOUBLE);
    cuParamSetv(mixed, offset, Pointer.to(new double[] {20}), Sizeof.DOUBLE);
    cuParamSetf(mixed, offset + Sizeof.DOUBLE, 0.5f);
    cuParamSetSize(mixed, offset + Sizeof.DOUBLE + Sizeof.FLOAT);
    cuLaunchGrid(mixed, 1, 1);
    assertThat(Float.intBitsToFloat(Kernels.download(out, 1)[0])).isEqualTo(21.5f);
  }

  @Test
  void detachEndsAContextAndTheCapabilityCallAnswers() {
    int[] major = new int[1];
    cuDeviceComputeCapability(major, new int[1], TestDevice.device());
    assertThat(major)
        .containsExactly(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, TestDevice.device());
    cuCtxDetach(context);
    assertRefused(
        CUDA_ERROR_CONTEXT_IS_DESTROYED, () -> cuCtxPushCurrent(context), "by cuCtxDetach");
  }

  @Test
  @NotOnSimulator(OutOfScope.TEXTURES)
  void aTextureReferenceIsBoundAndFetched() {
    String ptx =
        """
        .version 7.0
        .target sm_52
        .address_size 64
        .global .texref numbers;
        .visible .entry fetch(.param .u64 out)
        {
          .reg .b32 %r<5>;
          .reg .b64 %rd;
          ld.param.u64 %rd, [out];
          mov.u32 %r4, 2;
          tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [numbers, {%r4}];
          st.global.u32 [%rd], %r0;
          ret;
        }
        """;
    try (CUmodule module = new CUmodule();
        CUdeviceptr numbers = Kernels.upload(5, 6, 7, 8)) {
      CUtexref reference = new CUtexref();
      cuModuleLoadData(module, ptx);
      cuModuleGetTexRef(reference, module, "numbers");
      cuTexRefSetFormat(reference, CU_AD_FORMAT_SIGNED_INT32, 1);
      cuTexRefSetFlags(reference, CU_TRSF_READ_AS_INTEGER);
      cuTexRefSetAddress(null, reference, numbers, 16);
      Kernels.launch(Kernels.named(module, "fetch"), Pointer.to(out));
      assertThat(Kernels.download(out, 1)).containsExactly(7);
    }
  }

  @Test
  void callsThatJcudaHasDroppedAreThere() {
    assertThat(JCuda.getJCudaVersion()).isEqualTo("12.6.0");
    try (CUstream stream = Kernels.newStream();
        CUgraph graph = new CUgraph();
        CUgraphExec executable = new CUgraphExec()) {
      cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
      cuMemsetD32Async(out, 4, 2, stream);
      cuStreamEndCapture(stream, graph);
      cuGraphInstantiate(executable, graph, new CUgraphNode(), new byte[256], 256);
      cuGraphLaunch(executable, null);
      assertThat(Kernels.download(out, 2)).containsExactly(4, 4);
    }
  }

  @Test
  void everyEnumClassNamesItsConstants() throws Exception {
    int constants = 0;
    for (Class<?> type : classesIn("jcuda.driver")) {
      for (Field field : type == JCudaDriver.class ? new Field[0] : type.getFields()) {
        if (Modifier.isStatic(field.getModifiers()) && field.getType() == int.class) {
          String name =
              (String) type.getMethod("stringFor", int.class).invoke(null, field.get(null));
          // Several names may share a value.
          assertThat(type.getField(name).get(null)).as("%s", field).isEqualTo(field.get(null));
          constants++;
        }
      }
    }
    assertThat(constants).isGreaterThan(800);
  }

  private static List<Class<?>> classesIn(String name) throws Exception {
    Path source =
        Path.of(Pointer.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String folder = name.replace('.', '/');
    List<Class<?>> classes = new ArrayList<>();
    try (FileSystem jar = Files.isDirectory(source) ? null : FileSystems.newFileSystem(source);
        Stream<Path> files =
            Files.list(jar == null ? source.resolve(folder) : jar.getPath(folder))) {
      for (Path file : files.toList()) {
        classes.add(
            Class.forName(name + "." + file.getFileName().toString().replace(".class", "")));
      }
    }
    return classes;
  }
}
