package cu4j.tests.driver;

import static jcuda.driver.CUctx_flags.CU_CTX_SCHED_MASK;
import static jcuda.driver.CUctx_flags.CU_CTX_SCHED_YIELD;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_CONTEXT;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxGetState;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxSetFlags;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** In a child JVM, since the tests share the primary context. */
@OnDevice
@Order(DriverFixture.LATE)
class PrimaryContextTest {
  @Test
  void isActiveFromRetainToReset() {
    ChildJvm.of(Life.class).run().assertSuccess();
  }

  static final class Life {
    public static void main(String[] arguments) {
      CUdevice device = TestDevice.device();
      int[] flags = new int[1];
      IntSupplier active =
          () -> DriverFixture.intFrom(is -> cuDevicePrimaryCtxGetState(device, flags, is));
      cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_YIELD);
      assertThat(active.getAsInt()).isZero();
      cuDevicePrimaryCtxRetain(new CUcontext(), device);
      cuDevicePrimaryCtxRetain(new CUcontext(), device);
      cuDevicePrimaryCtxRelease(device);
      assertThat(active.getAsInt()).isOne();
      assertThat(flags[0] & CU_CTX_SCHED_MASK).isEqualTo(CU_CTX_SCHED_YIELD);
      cuDevicePrimaryCtxReset(device);
      assertThat(active.getAsInt()).isZero();
      cuDevicePrimaryCtxRelease(device);
      DriverFixture.assertFails(
          CUDA_ERROR_INVALID_CONTEXT, () -> cuDevicePrimaryCtxRelease(device));
    }
  }
}
