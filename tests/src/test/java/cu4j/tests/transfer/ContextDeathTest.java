package cu4j.tests.transfer;

import static cu4j.tests.transfer.Copies.MIB;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.util.concurrent.CountDownLatch;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

/** Staging is pinned through some context, and must outlive it. */
@OnDevice
class ContextDeathTest {
  private static void copy() {
    Copies.earnStaging();
    Copies.checkRoundTrip(Element.INT, 1, 2, 3 * MIB);
  }

  private static void enterPrimary(CUdevice device) {
    var primary = new CUcontext();
    cuDevicePrimaryCtxRetain(primary, device);
    cuCtxSetCurrent(primary);
  }

  static final class Endings {
    public static void main(String[] args) {
      cuInit(0);
      CUdevice device = TestDevice.device();
      var created = new CUcontext();
      cuCtxCreate(created, 0, device);
      copy();
      enterPrimary(device);
      copy();
      cuCtxDestroy(created);
      copy();

      enterPrimary(device);
      cuDevicePrimaryCtxRelease(device);
      copy();
      cuDevicePrimaryCtxReset(device);
      enterPrimary(device);
      copy();
    }
  }

  @Test
  void copiesGoOnAfterADestroyAReleaseAndAReset() {
    ChildJvm.of(Endings.class).run().assertSuccess();
  }

  static final class ExitDuringACopy {
    public static void main(String[] args) throws InterruptedException {
      var copying = new CountDownLatch(5);
      var copier =
          new Thread(
              () -> {
                TestDevice.makeCurrent();
                CUdeviceptr device = Copies.zeroed(16 * MIB);
                Pointer host = Pointer.to(new byte[16 * MIB]);
                while (true) {
                  cuMemcpyDtoH(host, device, 16 * MIB);
                  copying.countDown();
                }
              });
      copier.setDaemon(true);
      copier.start();
      copying.await();
    }
  }

  @Test
  void theJvmMayExitInTheMiddleOfACopy() {
    ChildJvm.of(ExitDuringACopy.class)
        .withoutJniChecks()
        .option("-XX:ActiveProcessorCount=4")
        .run()
        .assertSuccess();
  }
}
