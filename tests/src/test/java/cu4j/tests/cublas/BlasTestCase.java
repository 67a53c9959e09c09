package cu4j.tests.cublas;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.OnDevice;
import java.util.ArrayList;
import java.util.List;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.JCublas;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** Gives a test vectors of floats, which are freed after it. */
@OnDevice
abstract class BlasTestCase {
  static final String INVALID = "CUBLAS_STATUS_INVALID_VALUE";
  static final String UNUSABLE = "CUBLAS_STATUS_NOT_INITIALIZED";

  private final List<CUdeviceptr> allocations = new ArrayList<>();

  @AfterEach
  void freeAndForget() {
    allocations.forEach(CUdeviceptr::close);
    JCublas.cublasGetError();
  }

  static Pointer host(float... values) {
    return Pointer.to(values);
  }

  CUdeviceptr device(float... values) {
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAlloc(memory, (long) values.length * Sizeof.FLOAT);
    allocations.add(memory);
    cuMemcpyHtoD(memory, host(values), (long) values.length * Sizeof.FLOAT);
    return memory;
  }

  static float[] read(CUdeviceptr memory, int count) {
    float[] values = new float[count];
    cuMemcpyDtoH(host(values), memory, (long) count * Sizeof.FLOAT);
    return values;
  }

  static void fails(ThrowingCallable call, String... words) {
    assertThatThrownBy(call).isInstanceOf(CudaException.class).hasMessageContainingAll(words);
  }

  static void isIllegal(ThrowingCallable call, String... words) {
    assertThatThrownBy(call)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(words);
  }
}
