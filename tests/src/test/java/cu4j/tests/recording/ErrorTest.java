package cu4j.tests.recording;

import static cu4j.tests.recording.Recorder.answer;
import static cu4j.tests.recording.Recorder.expect;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.CUresult.CUDA_ERROR_UNKNOWN;
import static jcuda.driver.JCudaDriver.cuProfilerStart;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetErrorString;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static jcuda.nvrtc.JNvrtc.nvrtcSetPCHHeapSize;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_PROGRAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.reflect.Field;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;
import org.junit.jupiter.api.Test;

/** From a library's result code to what the program sees, in each of the three modes. */
@OnRecorder
class ErrorTest {
  @Test
  void everyCodeOfTheDriver() throws IllegalAccessException {
    inEachMode(
        CUresult.class,
        "cuProfilerStart",
        JCudaDriver::cuProfilerStart,
        JCudaDriver::setExceptionsEnabled);
  }

  @Test
  void everyCodeOfNvrtc() throws IllegalAccessException {
    inEachMode(
        nvrtcResult.class,
        "nvrtcSetPCHHeapSize",
        () -> nvrtcSetPCHHeapSize(0),
        JNvrtc::setExceptionsEnabled);
  }

  private static void inEachMode(
      Class<?> codes, String function, IntSupplier method, Consumer<Boolean> setExceptionsEnabled)
      throws IllegalAccessException {
    for (Field constant : codes.getFields()) {
      int code = constant.getInt(null);
      if (code != 0) {
        Recorder.reset();
        answer(function, call -> call.result = code);
        CudaException explained = assertThrows(CudaException.class, method::getAsInt);
        assertThat(explained).hasMessageStartingWith(constant.getName() + " in " + function);
        assertThat(explained.getCode()).isEqualTo(code);

        setExceptionsEnabled.accept(true);
        CudaException bare = assertThrows(CudaException.class, method::getAsInt);
        assertThat(bare).hasMessage(constant.getName()).hasToString(explained.toString());

        setExceptionsEnabled.accept(false);
        assertThat(method.getAsInt()).isEqualTo(code);
        Recorder.verify();
      }
    }
  }

  @Test
  void aCodeFromANewerDriverIsNamedByItsNumberAndInTheDriversWords() {
    expect("cuProfilerStart", call -> call.result = 12345);
    answer("cuGetErrorString", call -> call.give("pStr", Memory.of("something new").address()));
    assertThatThrownBy(() -> cuProfilerStart()).hasMessageContainingAll("12345", "something new");
  }

  @Test
  void aQueryThrowsNotReadyOnlyWhenAskedTo() {
    answer("cuStreamQuery", call -> call.result = CUDA_ERROR_NOT_READY);
    assertThat(cuStreamQuery(null)).isEqualTo(CUDA_ERROR_NOT_READY);
    JCudaDriver.setExceptionsEnabled(true);
    assertThatThrownBy(() -> cuStreamQuery(null)).hasMessage("CUDA_ERROR_NOT_READY");
  }

  @Test
  void eachClassHasItsOwnSwitch() {
    JNvrtc.setExceptionsEnabled(false);
    expect("cuProfilerStart", call -> call.result = CUDA_ERROR_UNKNOWN);
    assertThatThrownBy(() -> cuProfilerStart()).isInstanceOf(CudaException.class);
  }

  @Test
  void aFailedCompilationCarriesTheLog() {
    nvrtcProgram program = Made.program();
    expect("nvrtcCompileProgram", call -> call.result = NVRTC_ERROR_COMPILATION);
    expect("nvrtcGetProgramLog", call -> call.at("log").setText("no ';'"));
    assertThatThrownBy(() -> nvrtcCompileProgram(program, 0, null)).hasMessageContaining("no ';'");
  }

  @Test
  void anOutputWhoseSizeIsUnknownIsNotFetched() {
    nvrtcProgram program = Made.program();
    expect("nvrtcGetPTXSize", call -> call.result = NVRTC_ERROR_INVALID_PROGRAM);
    assertThatThrownBy(() -> nvrtcGetPTX(program, new String[1]))
        .hasMessageStartingWith("NVRTC_ERROR_INVALID_PROGRAM in nvrtcGetPTX");
    assertThat(Recorder.count("nvrtcGetPTX")).isZero();
  }

  @Test
  void nvrtcNamesItsOwnCodes() {
    expect(
        "nvrtcGetErrorString",
        call -> call.result = Memory.of("code " + call.value("result")).address());
    assertThat(nvrtcGetErrorString(99)).isEqualTo("code 99");
  }
}
