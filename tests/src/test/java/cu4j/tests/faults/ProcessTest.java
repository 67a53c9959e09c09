package cu4j.tests.faults;

import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuGraphAddEmptyNode;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUstream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What depends on the state of the whole process: its start, a lost context, and its exit. */
@OnDevice
class ProcessTest {
  private static void report(String step, ThrowingCallable call) {
    System.out.println("<" + step + ">" + catchThrowable(call) + "</" + step + ">");
  }

  private static String step(String output, String step) {
    assertThat(output).contains("</" + step + ">");
    return output.substring(output.indexOf("<" + step + ">"), output.indexOf("</" + step + ">"));
  }

  private static String run(ChildJvm child) {
    String output = child.run().assertSuccess();
    System.out.println(output);
    return output;
  }

  static final class Fault {
    public static void main(String[] args) {
      report("uninitialised", () -> cuEventCreate(new CUevent(), 0));
      TestDevice.makeCurrent();
      CUdeviceptr memory = Kernels.upload(0);
      Kernels.launch(Kernels.named("nothing"));
      captureALaunch();
      report("launch", () -> Kernels.store(new CUdeviceptr(), 1));
      report("free", () -> cuMemFree(memory));
      report("later", () -> Kernels.launch(Kernels.named("nothing")));
    }

    /** Waiting for a stream would end its capture. */
    private static void captureALaunch() {
      try (CUstream stream = Kernels.newStream();
          CUgraph graph = new CUgraph()) {
        cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
        cuLaunchKernel(Kernels.named("nothing"), 1, 1, 1, 1, 1, 1, 0, stream, null, null);
        cuStreamEndCapture(stream, graph);
      }
    }
  }

  @Test
  void aCallBeforeCuInitAndAFaultThatALaterCallReports() {
    String output = run(ChildJvm.of(Fault.class).property("cu4j.sync", null));
    assertThat(step(output, "uninitialised"))
        .contains("NOT_INITIALIZED in cuEventCreate", "cuInit(0)", "cuCtxCreate");
    assertThat(step(output, "launch")).endsWith("null");
    assertThat(step(output, "free"))
        .containsSubsequence(
            "ILLEGAL_ADDRESS in cuMemFree",
            "earlier launch",
            "store",
            "nothing",
            "context is lost",
            "-Dcu4j.sync=true");
  }

  @Test
  void underSyncTheLaunchItselfThrows() {
    String output = run(ChildJvm.of(Fault.class).property("cu4j.sync", "true"));
    assertThat(step(output, "launch"))
        .contains(
            "ILLEGAL_ADDRESS in cuLaunchKernel(\"store\")",
            "This launch faulted",
            "context is lost");
    assertThat(step(output, "later")).contains("earlier launch").doesNotContain("Run with");
  }

  static final class Busy {
    public static void main(String[] args) {
      TestDevice.makeCurrent();
      CUdeviceptr memory = Kernels.upload(new int[1024]);
      CUstream stream = Kernels.newStream();
      CompletableFuture<Void> running = new CompletableFuture<>();
      Thread worker =
          new Thread(
              () -> {
                TestDevice.makeCurrent();
                while (true) {
                  Kernels.store(memory, 1);
                  cuLaunchHostFunc(null, unused -> running.complete(null), null);
                  Kernels.download(memory, 1024);
                }
              });
      worker.setDaemon(true);
      worker.start();
      running.join();
      for (int i = 0; i < 500; i++) {
        cuMemsetD32Async(memory, i, 1024, stream);
        cuLaunchHostFunc(stream, unused -> LockSupport.parkNanos(1_000_000), null);
      }
      if (args[0].equals("exit")) {
        System.exit(3);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"return, 0", "exit, 3"})
  void theJvmEndsWithWorkInFlight(String how, int status) {
    ChildJvm.Result result = ChildJvm.of(Busy.class, how).timeout(Duration.ofSeconds(25)).run();
    assertThat(result.exitCode()).as(result.output()).isEqualTo(status);
    assertThat(result.output()).doesNotContain("Exception");
  }

  static final class Leaky {
    private static void forgetMemory() {
      cuMemAlloc(new CUdeviceptr(), 12345);
    }

    public static void main(String[] args) {
      TestDevice.makeCurrent();
      for (int i = 0; i < 3; i++) {
        forgetMemory();
      }
      Kernels.newStream();
      cuGraphAddEmptyNode(new CUgraphNode(), HandleKind.newGraph(), null, 0);
      try (CUevent event = new CUevent()) {
        cuEventCreate(event, 0);
      }
      try (CUcontext context = new CUcontext()) {
        cuCtxCreate(context, 0, TestDevice.device());
        cuMemAlloc(new CUdeviceptr(), 777);
      }
    }
  }

  @Test
  void propertiesTraceCallsAndReportLeaks() {
    String output =
        run(ChildJvm.of(Leaky.class).property("cu4j.leaks", "true").property("cu4j.trace", "true"));
    int report = output.indexOf("cu4j: 6 not released");
    assertThat(report).isPositive();
    assertThat(output.substring(0, report)).containsPattern("cuInit\\(0\\) = 0 in [\\d.]+ us");
    assertThat(output.substring(report))
        .containsSubsequence(
            "CUcontext from cuDevicePrimaryCtxRetain",
            "3 x CUdeviceptr from cuMemAlloc, 12345 bytes",
            "forgetMemory(ProcessTest.java:",
            "CUstream from cuStreamCreate",
            "Kernels.newStream",
            "CUgraph from cuGraphCreate")
        .doesNotContain("CUevent", "CUgraphNode", "777 bytes", "cu4j.internal");
  }
}
