package cu4j.tests.faults;

import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.util.List;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

@OnDevice
class TraceTest {
  private static List<String> trace(LogLevel level, Runnable calls) {
    try (LogLines log = new LogLines("cu4j.trace")) {
      JCudaDriver.setLogLevel(level);
      calls.run();
      return log.lines;
    } finally {
      JCudaDriver.setLogLevel(
          Boolean.getBoolean("cu4j.trace") ? LogLevel.LOG_TRACE : LogLevel.LOG_ERROR);
    }
  }

  @Test
  void aLineHasTheArgumentsAsTheCallLeftThemTheResultAndTheTime() {
    try (CUdeviceptr memory = new CUdeviceptr()) {
      assertThat(trace(LogLevel.LOG_TRACE, () -> cuMemAlloc(memory, 40)))
          .singleElement()
          .asString()
          .startsWith("cuMemAlloc(" + memory + ", 40) = 0 in ")
          .matches(".* in \\d+\\.\\d us");
    }
  }

  @Test
  void aFailureHasItsName() {
    assertThat(
            trace(
                LogLevel.LOG_DEBUGTRACE,
                () -> assertThatThrownBy(() -> cuDeviceGet(new CUdevice(), 99))))
        .singleElement()
        .asString()
        .contains(", 99) = 101 (CUDA_ERROR_INVALID_DEVICE) in ");
  }

  @Test
  void aLaunchShowsTheKernelsArguments() {
    CUfunction store = Kernels.named("store");
    try (CUdeviceptr memory = Kernels.upload(0)) {
      assertThat(
              trace(
                  LogLevel.LOG_TRACE,
                  () -> Kernels.launch(store, Pointer.to(memory), Kernels.ints(42))))
          .singleElement()
          .asString()
          .contains("Pointer.to([Pointer.to([" + memory + "]), Pointer.to([42])])");
    }
  }

  @Test
  void longArraysAndTextAreShortened() {
    try (CUdeviceptr memory = Kernels.upload(new int[1000])) {
      List<String> lines =
          trace(
              LogLevel.LOG_TRACE,
              () -> {
                Kernels.download(memory, 1000);
                Kernels.load().close();
              });
      assertThat(lines.get(0)).contains("[0, 0, 0, 0, 0, 0, 0, 0, ... 1000 in all]");
      assertThat(lines).allSatisfy(line -> assertThat(line).hasSizeLessThan(300).hasLineCount(1));
    }
  }

  @Test
  void aListThatContainsItselfIsStillTraced() {
    Pointer[] list = new Pointer[1];
    list[0] = Pointer.to(list);
    CUfunction kernel = Kernels.named("narrow");
    assertThat(trace(LogLevel.LOG_TRACE, () -> Kernels.launch(kernel, list))).hasSize(1);
  }

  @Test
  void callsWithAFastPathAreTracedToo() {
    assertThat(trace(LogLevel.LOG_TRACE, () -> cuCtxGetCurrent(new CUcontext())))
        .singleElement()
        .asString()
        .startsWith("cuCtxGetCurrent(" + TestDevice.context());
  }

  @Test
  void lowerLevelsTraceNothing() {
    assertThat(trace(LogLevel.LOG_DEBUG, JCudaDriver::cuCtxSynchronize)).isEmpty();
  }
}
