package cu4j.tests.cublas;

import static jcuda.Sizeof.FLOAT;
import static jcuda.jcublas.JCublas.cublasAlloc;
import static jcuda.jcublas.JCublas.cublasFree;
import static jcuda.jcublas.JCublas.cublasGetError;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_ALLOC_FAILED;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.SimulatorOnly;
import java.util.List;
import jcuda.Pointer;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.Test;

/** What holds before cuBLAS has started, or where it cannot. */
class StartTest extends BlasTestCase {
  @Test
  @SimulatorOnly
  void theSimulatorRefusesAndSaysWhy() {
    String why = "cuBLAS cannot run on the simulator";
    fails(() -> cublasCreate(new cublasHandle()), UNUSABLE + " in cublasCreate", why);
    fails(JCublas::cublasInit, UNUSABLE + " in cublasInit", why);
    fails(() -> JCublas.cublasSnrm2(1, device(1), 1), UNUSABLE + " in cublasSnrm2", why);
    assertThat(JCublas.cublasShutdown()).isEqualTo(CUBLAS_STATUS_SUCCESS);
  }

  @Test
  void anEmptyHandleFollowsItsOwnClassesSwitch() {
    Pointer x = device(1);
    JCublas.setExceptionsEnabled(false);
    fails(() -> cublasSscal(new cublasHandle(), 1, host(2), x, 1), UNUSABLE, "handle is an empty");
    JCublas2.setExceptionsEnabled(true);
    assertThatThrownBy(() -> cublasSscal(new cublasHandle(), 1, host(2), x, 1))
        .hasMessage(UNUSABLE);
    JCublas2.setExceptionsEnabled(false);
    assertThat(cublasSscal(new cublasHandle(), 1, host(2), x, 1))
        .isEqualTo(CUBLAS_STATUS_NOT_INITIALIZED);
  }

  @Test
  void legacyMemoryIsTrackedAndItsErrorsAreKeptUntilRead() {
    Pointer memory = new Pointer();
    cublasAlloc(2, FLOAT, memory);
    JCublas.cublasSetVector(2, FLOAT, host(1, 2), 1, memory, 1);
    cublasFree(memory);
    fails(() -> cublasFree(memory), INVALID + " in cublasFree", "was freed");

    JCublas.setExceptionsEnabled(false);
    assertThat(cublasAlloc(Integer.MAX_VALUE, 1 << 12, memory))
        .isEqualTo(CUBLAS_STATUS_ALLOC_FAILED);
    assertThat(cublasAlloc(0, FLOAT, memory)).isEqualTo(CUBLAS_STATUS_INVALID_VALUE);
    assertThat(cublasFree(new Pointer())).isEqualTo(CUBLAS_STATUS_SUCCESS);
    assertThat(List.of(cublasGetError(), cublasGetError()))
        .containsExactly(CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_SUCCESS);
  }

  @Test
  void statusesHaveNames() {
    assertThat(JCublas2.cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE)).isEqualTo(INVALID);
    assertThat(JCublas2.cublasGetStatusString(CUBLAS_STATUS_INVALID_VALUE)).isNotBlank();
  }
}
