package cu4j.tests.compat;

import static cu4j.tests.faults.Refusals.assertMistake;
import static cu4j.tests.faults.Refusals.assertNullRefused;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static jcuda.driver.JCudaDriver.setExceptionsEnabled;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import cu4j.tests.faults.Hold;
import cu4j.tests.faults.Kernels;
import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import jcuda.CudaException;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** When an error throws, and with what message. */
@OnDevice
class ErrorModeTest {
  /** A class with a switch, and a call of it that fails. */
  record Facade(Consumer<Boolean> setExceptionsEnabled, IntSupplier fail, int code, String name) {}

  static List<Facade> facades() {
    return List.of(
        new Facade(
            JCudaDriver::setExceptionsEnabled,
            () -> cuDeviceGet(new CUdevice(), 99),
            101,
            "CUDA_ERROR_INVALID_DEVICE"),
        new Facade(
            JCuda::setExceptionsEnabled,
            () -> JCuda.cudaSetDevice(99),
            101,
            "cudaErrorInvalidDevice"),
        new Facade(
            JNvrtc::setExceptionsEnabled,
            () -> nvrtcCompileProgram(new nvrtcProgram(), 0, null),
            4,
            "NVRTC_ERROR_INVALID_PROGRAM"));
  }

  @AfterEach
  void clearTheRuntimesLastError() {
    JCuda.setExceptionsEnabled(false);
    JCuda.cudaGetLastError();
  }

  private static void assertExplained(Facade facade) {
    assertThatThrownBy(facade.fail::getAsInt)
        .isInstanceOf(CudaException.class)
        .hasMessageStartingWith(facade.name + " in ")
        .hasMessageContaining("\n  ");
  }

  @ParameterizedTest(name = "[{index}]")
  @MethodSource("facades")
  void eachClassHasItsOwnSwitch(Facade facade) {
    assertExplained(facade);
    facade.setExceptionsEnabled.accept(false);
    assertThat(facade.fail.getAsInt()).isEqualTo(facade.code);
    facades().stream()
        .filter(other -> !other.name.equals(facade.name))
        .forEach(ErrorModeTest::assertExplained);
  }

  @ParameterizedTest(name = "[{index}]")
  @MethodSource("facades")
  void onceEnabledTheMessageIsTheBareNameAndTheTraceExplains(Facade facade) {
    String explanation = catchThrowable(facade.fail::getAsInt).getMessage();
    facade.setExceptionsEnabled.accept(true);
    Throwable thrown = catchThrowable(facade.fail::getAsInt);
    assertThat(thrown).hasMessage(facade.name).hasStackTraceContaining(explanation);
    assertThat(thrown.toString()).contains(explanation);
    assertThat(((CudaException) thrown).getCode()).isEqualTo(facade.code);
  }

  @Test
  void notReadyThrowsOnlyOnceEnabled() {
    try (CUevent event = new CUevent();
        Hold hold = new Hold()) {
      cuEventCreate(event, 0);
      cuEventRecord(event, hold.stream);
      assertThat(cuStreamQuery(hold.stream)).isEqualTo(CUDA_ERROR_NOT_READY);
      assertThat(cuEventQuery(event)).isEqualTo(CUDA_ERROR_NOT_READY);
      assertThatThrownBy(() -> cuEventElapsedTime(new float[1], event, event))
          .hasMessageContainingAll("NOT_READY", "not finished");
      setExceptionsEnabled(true);
      assertThatThrownBy(() -> cuStreamQuery(hold.stream)).hasMessage("CUDA_ERROR_NOT_READY");
      setExceptionsEnabled(false);
      assertThat(cuEventQuery(event)).isEqualTo(CUDA_ERROR_NOT_READY);
    }
  }

  static final class Silent {
    public static void main(String[] args) {
      cuInit(0);
      facades().forEach(facade -> assertThat(facade.fail.getAsInt()).isEqualTo(facade.code));
      setExceptionsEnabled(true);
      assertThatThrownBy(facades().get(0).fail::getAsInt).hasMessage("CUDA_ERROR_INVALID_DEVICE");
    }
  }

  @Test
  void aPropertyRestoresJcudasSilence() {
    ChildJvm.of(Silent.class).property("cu4j.exceptions", "false").run().assertSuccess();
  }

  @Test
  void withCodesAMistakeStillThrowsAndADeadHandleIsACode() {
    CUstream stream = Kernels.newStream();
    CUdeviceptr memory = Kernels.upload(1, 2);
    setExceptionsEnabled(false);
    assertMistake(() -> cuMemcpyDtoH(Kernels.ints(0), memory, 8), "holds 4 bytes");
    assertNullRefused(() -> cuMemAlloc(null, 4), "dptr");
    assertThat(List.of(cuStreamDestroy(stream), cuStreamDestroy(stream)))
        .containsExactly(0, CUDA_ERROR_INVALID_HANDLE);
    assertThat(List.of(cuMemFree(memory), cuMemFree(memory)))
        .containsExactly(0, CUDA_ERROR_INVALID_VALUE);
  }
}
