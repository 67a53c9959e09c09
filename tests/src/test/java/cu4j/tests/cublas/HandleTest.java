package cu4j.tests.cublas;

import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithFlags;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasGetLoggerCallback;
import static jcuda.jcublas.JCublas2.cublasGetStream;
import static jcuda.jcublas.JCublas2.cublasLoggerConfigure;
import static jcuda.jcublas.JCublas2.cublasSetLoggerCallback;
import static jcuda.jcublas.JCublas2.cublasSetStream;
import static jcuda.jcublas.JCublas2.cublasSetWorkspace;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.cublasAtomicsMode.CUBLAS_ATOMICS_ALLOWED;
import static jcuda.jcublas.cublasMath.CUBLAS_TF32_TENSOR_OP_MATH;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.TestDevice;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasLogCallback;
import jcuda.libraryPropertyType;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** A handle's settings and its life, and the library's own. */
class HandleTest extends HandleTestCase {
  @Test
  void settingsComeBack() {
    int[][] values = new int[4][1];
    JCublas2.cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    JCublas2.cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_ALLOWED);
    JCublas2.cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
    JCublas2.cublasSetSmCountTarget(handle, 2);
    JCublas2.cublasGetPointerMode(handle, values[0]);
    JCublas2.cublasGetAtomicsMode(handle, values[1]);
    JCublas2.cublasGetMathMode(handle, values[2]);
    JCublas2.cublasGetSmCountTarget(handle, Pointer.to(values[3]));
    assertThat(values)
        .isDeepEqualTo(
            new int[][] {
              {CUBLAS_POINTER_MODE_DEVICE},
              {CUBLAS_ATOMICS_ALLOWED},
              {CUBLAS_TF32_TENSOR_OP_MATH},
              {2}
            });
  }

  @Test
  void theVersionsAgree() {
    int[] version = new int[1];
    int[] major = new int[1];
    JCublas2.cublasGetVersion(handle, version);
    JCublas2.cublasGetProperty(libraryPropertyType.MAJOR_VERSION, major);
    assertThat(major[0]).isGreaterThanOrEqualTo(12).isEqualTo(version[0] / 10000);
    assertThat(JCublas2.cublasGetCudartVersion() / 1000).isEqualTo(major[0]);
    assertThat(JCublas2.cublasGetStatusString(CUBLAS_STATUS_INVALID_VALUE)).contains(" ");
  }

  @Test
  void aDestroyedHandleIsRefused() {
    CUdeviceptr x = device(1);
    cublasDestroy(handle);
    fails(() -> cublasSscal(handle, 1, host(2), x, 1), UNUSABLE, "destroyed by cublasDestroy");
    fails(() -> cublasDestroy(handle), UNUSABLE, "destroyed by cublasDestroy");
  }

  @Test
  void handlesDieWithTheirContext() {
    cublasHandle other = new cublasHandle();
    try (CUcontext context = new CUcontext()) {
      cuCtxCreate(context, 0, TestDevice.device());
      cublasCreate(other);
      assertThat(JCublas.cublasSasum(2, device(1, -2), 1)).isEqualTo(3);
    }
    TestDevice.makeCurrent();
    CUdeviceptr x = device(1, -4);
    fails(() -> cublasSscal(other, 1, host(2), x, 1), UNUSABLE, "destroyed with its CUcontext");
    assertThat(JCublas.cublasSasum(2, x, 1)).isEqualTo(5);
    JCublas.cublasShutdown();
  }

  @Test
  void aDestroyedStreamIsRefusedUntilAnotherIsSet() {
    CUdeviceptr x = device(1);
    try (CUstream stream = new CUstream()) {
      cuStreamCreate(stream, 0);
      cublasSetStream(handle, new cudaStream_t(stream));
      cudaStream_t found = new cudaStream_t();
      cublasGetStream(handle, found);
      assertThat(new CUstream(found)).isEqualTo(stream);
    }
    fails(
        () -> cublasSscal(handle, 1, host(2), x, 1),
        INVALID,
        "cublasSetStream",
        "destroyed by cuStreamDestroy");
    cublasSetStream(handle, null);
    cublasSscal(handle, 1, host(3), x, 1);
    assertThat(read(x, 1)).containsExactly(3);
  }

  @Test
  void aShortOrFreedWorkspaceIsRefused() {
    CUdeviceptr x = device(1);
    CUdeviceptr workspace = device(new float[1 << 14]);
    fails(
        () -> cublasSetWorkspace(handle, workspace, 1 << 17), INVALID, "workspace is at offset 0");
    cublasSetWorkspace(handle, workspace, 1 << 16);
    cublasSscal(handle, 1, host(2), x, 1);
    workspace.close();
    fails(() -> cublasSscal(handle, 1, host(2), x, 1), INVALID, "cublasSetWorkspace", "freed");
    assertThat(read(x, 1)).containsExactly(2);
  }

  @Test
  void aCapturedRoutineKeepsTheValueOfItsHostScalar() {
    CUdeviceptr x = device(1);
    float[] alpha = {3};
    try (CUstream stream = new CUstream();
        CUgraph graph = new CUgraph();
        CUgraphExec executable = new CUgraphExec()) {
      cuStreamCreate(stream, 0);
      cublasSetStream(handle, new cudaStream_t(stream));
      cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
      cublasSscal(handle, 1, host(alpha), x, 1);
      cuStreamEndCapture(stream, graph);
      alpha[0] = 0;
      cuGraphInstantiateWithFlags(executable, graph, 0);
      cuGraphLaunch(executable, stream);
      cuGraphLaunch(executable, stream);
      cuStreamSynchronize(stream);
      cublasSetStream(handle, null);
    }
    assertThat(read(x, 1)).containsExactly(9);
  }

  @Test
  void theLoggerHearsCalls() {
    List<String> lines = new ArrayList<>();
    cublasLogCallback logger = lines::add;
    cublasLogCallback[] found = new cublasLogCallback[1];
    try {
      cublasLoggerConfigure(1, 0, 0, null);
      cublasSetLoggerCallback(logger);
      cublasGetLoggerCallback(found);
      cublasSscal(handle, 1, host(2), device(1), 1);
    } finally {
      cublasSetLoggerCallback(null);
      cublasLoggerConfigure(0, 0, 0, null);
    }
    assertThat(found[0]).isSameAs(logger);
    assertThat(String.join("", lines)).contains("cublasSscal");
  }

  @Test
  void theLegacyApiHasItsOwnStreamAndReportsThroughGetError() {
    CUdeviceptr x = device(2);
    JCublas.cublasInit();
    fails(
        () -> JCublas.cublasStrmv('U', 'X', 'N', 1, x, 1, x, 1),
        INVALID + " in cublasStrmv",
        "trans is 'X'");
    JCublas.cublasGetError();
    JCublas.setExceptionsEnabled(false);
    try (CUstream stream = new CUstream()) {
      cuStreamCreate(stream, 0);
      JCublas.cublasSetKernelStream(new cudaStream_t(stream));
      assertThat(JCublas.cublasSnrm2(1, x, 1)).isEqualTo(2);
    }
    assertThat(JCublas.cublasSnrm2(1, x, 1)).isZero();
    assertThat(JCublas.cublasGetError()).isEqualTo(CUBLAS_STATUS_INVALID_VALUE);
    assertThat(JCublas.cublasShutdown()).isZero();
  }
}
