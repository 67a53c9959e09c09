package cu4j.tests.driver;

import static jcuda.nvrtc.JNvrtc.nvrtcAddNameExpression;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBIN;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBINSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetErrorString;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIR;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLoweredName;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNVVM;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNVVMSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIR;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPCHCreateStatus;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPCHHeapSizeRequired;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTXSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLog;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLogSize;
import static jcuda.nvrtc.JNvrtc.nvrtcSetFlowCallback;
import static jcuda.nvrtc.JNvrtc.nvrtcSetPCHHeapSize;
import static jcuda.nvrtc.JNvrtc.nvrtcVersion;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcFlowCallback;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NvrtcTest extends DriverFixture {
  private static final String TARGET = "--gpu-architecture=compute_80";

  private nvrtcProgram program(String source) {
    return own(new nvrtcProgram(), made -> nvrtcCreateProgram(made, source, "a.cu", 0, null, null));
  }

  private static nvrtcProgram compile(nvrtcProgram program, String... options) {
    nvrtcCompileProgram(program, options.length, options);
    return program;
  }

  private static byte[] output(Consumer<long[]> size, Consumer<byte[]> get) {
    return filled(new byte[(int) longFrom(size)], get);
  }

  @Test
  void describesItself() {
    assertThat(intFrom(major -> nvrtcVersion(major, new int[1]))).isGreaterThanOrEqualTo(12);
    int[] targets = new int[intFrom(JNvrtc::nvrtcGetNumSupportedArchs)];
    assertThat(filled(targets, JNvrtc::nvrtcGetSupportedArchs)).isSorted().contains(80, 90);
    assertThat(nvrtcGetErrorString(NVRTC_ERROR_COMPILATION)).isEqualTo("NVRTC_ERROR_COMPILATION");
  }

  @Test
  void compilesATemplateFromAHeaderWithAWarning() {
    String[] header = {
      "template <class T> __global__ void add(T *p, T n) { p[threadIdx.x] += n; }"
    };
    String source = "#include \"add.h\"\n#warning careful\n";
    var program = new nvrtcProgram();
    nvrtcCreateProgram(program, source, null, 1, header, new String[] {"add.h"});
    nvrtcAddNameExpression(program, "add<int>");
    compile(program, "--gpu-architecture=compute_75");
    String log = textFrom(text -> nvrtcGetProgramLog(program, text));
    assertThat(log).contains("careful");
    assertThat(longFrom(size -> nvrtcGetProgramLogSize(program, size))).isEqualTo(log.length() + 1);
    String ptx = textFrom(text -> nvrtcGetPTX(program, text));
    assertThat(longFrom(size -> nvrtcGetPTXSize(program, size))).isEqualTo(ptx.length() + 1);
    String name = textFrom(text -> nvrtcGetLoweredName(program, "add<int>", text));
    assertThat(ptx).contains(".entry " + name + "(");
    nvrtcDestroyProgram(program);
    assertThatThrownBy(() -> compile(program))
        .hasMessageStartingWith("NVRTC_ERROR_INVALID_PROGRAM");
  }

  @Test
  void givesMachineCode() {
    nvrtcProgram program = compile(program(SOURCE), "--gpu-architecture=sm_80");
    assertThat(output(n -> nvrtcGetCUBINSize(program, n), bytes -> nvrtcGetCUBIN(program, bytes)))
        .startsWith(0x7f, 'E', 'L', 'F');
  }

  @Test
  void givesCodeForLinkTimeOptimisationUnderBothNames() {
    nvrtcProgram program = compile(program(SOURCE), TARGET, "-dlto");
    assertThat(output(n -> nvrtcGetLTOIRSize(program, n), bytes -> nvrtcGetLTOIR(program, bytes)))
        .startsWith(0xed, 0x43, 0x4e, 0x7f)
        .isEqualTo(
            output(n -> nvrtcGetNVVMSize(program, n), bytes -> nvrtcGetNVVM(program, bytes)));
  }

  @Test
  void givesCodeForOptix() {
    nvrtcProgram program = compile(program(SOURCE), TARGET, "--optix-ir");
    assertThat(output(n -> nvrtcGetOptiXIRSize(program, n), b -> nvrtcGetOptiXIR(program, b)))
        .startsWith(0xed, 0x43, 0x4e, 0x7f);
  }

  @Test
  void precompilesAHeader(@TempDir Path folder) throws IOException {
    long before = longFrom(JNvrtc::nvrtcGetPCHHeapSize);
    afterwards(() -> nvrtcSetPCHHeapSize(before));
    nvrtcSetPCHHeapSize(before + (1 << 20));
    assertThat(longFrom(JNvrtc::nvrtcGetPCHHeapSize)).isEqualTo(before + (1 << 20));
    Files.writeString(folder.resolve("one.h"), "__device__ inline int one() { return 1; }\n");
    Path file = folder.resolve("one.pch");
    nvrtcProgram program = program("#include \"one.h\"\n" + SOURCE);
    compile(program, TARGET, "-I" + folder, "--create-pch=" + file);
    assertThat(nvrtcGetPCHCreateStatus(program)).isEqualTo(NVRTC_SUCCESS);
    assertThat(longFrom(size -> nvrtcGetPCHHeapSizeRequired(program, size))).isBetween(1L, before);
    assertThat(file).isNotEmptyFile();
  }

  @Test
  void aCallbackCancelsAndIsHeldAsLongAsItsProgram() {
    var watched = new Watched();
    nvrtcProgram program = program(SOURCE);
    nvrtcFlowCallback cancel =
        payload -> {
          watched.hear(payload);
          return 1;
        };
    nvrtcSetFlowCallback(program, cancel, watched.payload("stop"));
    watched.assertHeld();
    assertThatThrownBy(() -> compile(program, TARGET))
        .hasMessageStartingWith("NVRTC_ERROR_CANCELLED");
    assertThat(watched.calls()).containsOnly("stop");
    nvrtcDestroyProgram(program);
    watched.assertReleased();
  }
}
