package cu4j.tests.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerCompile;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerCreate;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerDestroy;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetCompiledProgram;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetCompiledProgramSize;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetErrorLog;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetErrorLogSize;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetInfoLog;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetInfoLogSize;
import static jcuda.nvptxcompiler.JNvPTXCompiler.nvPTXCompilerGetVersion;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_ERROR_COMPILATION_FAILURE;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cu4j.DeviceInts;
import cu4j.Gpu;
import cu4j.Grid;
import cu4j.internal.compile.Target;
import cu4j.internal.error.ErrorMode;
import cu4j.internal.load.CudaLibraries;
import cu4j.internal.nvjitlink.NvJitLink;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import jcuda.nvptxcompiler.JNvPTXCompiler;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PtxCompilerTest {
  private static final String PTX =
      """
      .version 7.0
      .target sm_50
      .address_size 64
      .visible .entry store(.param .u64 out) {
        .reg .b64 %a;
        ld.param.u64 %a, [out];
        st.u32 [%a], 42;
        ret;
      }
      """;

  private final nvPTXCompilerHandle compiler = new nvPTXCompilerHandle();
  private final long[] size = new long[1];

  @BeforeEach
  void assumeLinker() {
    assumeTrue(CudaLibraries.problem(NvJitLink.LIBRARY) == null, "nvJitLink is not installed");
  }

  @AfterEach
  void resetSwitch() {
    ErrorMode.resetAll();
  }

  private int compile(String ptx, String... options) {
    nvPTXCompilerCreate(compiler, ptx.length(), (ptx + "not part of it").getBytes(UTF_8));
    return nvPTXCompilerCompile(compiler, options.length, options);
  }

  private byte[] cubin() {
    nvPTXCompilerGetCompiledProgramSize(compiler, size);
    byte[] cubin = new byte[(int) size[0]];
    nvPTXCompilerGetCompiledProgram(compiler, cubin);
    return cubin;
  }

  @Test
  @OnDevice
  void makesACubinThatRuns() {
    Target target = Target.of(TestDevice.device());
    // The second time, a cache could answer in place of ptxas.
    for (int time = 1; time <= 2; time++) {
      compile(PTX, "--gpu-name=sm_" + target.capability(), "--verbose");
    }
    nvPTXCompilerGetInfoLogSize(compiler, size);
    byte[] log = new byte[(int) size[0]];
    nvPTXCompilerGetInfoLog(compiler, log);
    assertThat(new String(log, UTF_8)).contains("'store' for 'sm_" + target.capability());
    assertThat(cubin()).startsWith(0x7F, 'E', 'L', 'F');
    if (!target.ptxOnly()) {
      try (Gpu gpu = Gpu.open();
          DeviceInts out = gpu.ints(1)) {
        gpu.load(cubin()).kernel("store").launch(Grid.of(1, 1), out);
        assertThat(out.toArray()).containsExactly(42);
      }
    }
  }

  @Test
  void takesPtxasOptionsInEachSpelling() {
    compile(PTX, "--gpu-name", "sm_80", "--opt-level", "0", "--maxrregcount=32");
    byte[] unoptimised = cubin();
    compile(PTX, "-arch=sm_80");
    assertThat(cubin()).isNotEqualTo(unoptimised);
    compile(PTX);
    assertThat(cubin()).isNotEmpty();
    int[] major = new int[1];
    nvPTXCompilerGetVersion(major, new int[1]);
    assertThat(major[0]).isGreaterThanOrEqualTo(12);
  }

  @Test
  void aFailureHasItsCodeAndItsLog() {
    assertThatThrownBy(() -> compile(PTX, "--gpu-name=sm_9")).hasMessageContaining("sm_9");
    JNvPTXCompiler.setExceptionsEnabled(false);
    assertThat(compile(PTX.replace("7.0", "99.0")))
        .isEqualTo(NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION);
    assertThat(compile(PTX.replace("ret;", "misspelt;")))
        .isEqualTo(NVPTXCOMPILE_ERROR_COMPILATION_FAILURE);
    nvPTXCompilerGetErrorLogSize(compiler, size);
    byte[] log = new byte[(int) size[0] + 1];
    nvPTXCompilerGetErrorLog(compiler, log);
    assertThat(new String(log, UTF_8)).contains("line 8", "misspelt").endsWith("\0");
  }

  @Test
  void mistakesAreRefused() {
    assertThatThrownBy(() -> nvPTXCompilerCreate(compiler, 9, new byte[8]))
        .hasMessageContainingAll("INVALID_INPUT", "is 9", "8 bytes");
    nvPTXCompilerCreate(compiler, PTX.length(), PTX.getBytes(UTF_8));
    assertThatThrownBy(this::cubin).hasMessageContaining("INVOCATION_INCOMPLETE");
    assertThatThrownBy(() -> nvPTXCompilerCompile(compiler, 1, null))
        .hasMessageContaining("numCompileOptions is 1");
    nvPTXCompilerCompile(compiler, 0, null);
    assertThatThrownBy(() -> nvPTXCompilerGetCompiledProgram(compiler, new byte[4]))
        .hasMessageContaining("has 4 bytes");
    nvPTXCompilerDestroy(compiler);
    assertThatThrownBy(() -> nvPTXCompilerDestroy(compiler))
        .hasMessageContaining("INVALID_COMPILER_HANDLE");
  }
}
