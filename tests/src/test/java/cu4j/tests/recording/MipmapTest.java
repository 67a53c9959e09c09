package cu4j.tests.recording;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayCreate;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayDestroy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import cu4j.Addresses;
import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUmipmappedArray;
import org.junit.jupiter.api.Test;

/** Driver 580 corrupts the heap if a context ends with a mipmapped array, so those go first. */
@OnRecorder
class MipmapTest {
  private final CUcontext context = new CUcontext();

  private static CUmipmappedArray create(long address) {
    CUmipmappedArray array = new CUmipmappedArray();
    Recorder.expect("cuMipmappedArrayCreate", call -> call.give("pHandle", address));
    cuMipmappedArrayCreate(array, new CUDA_ARRAY3D_DESCRIPTOR(), 2);
    return array;
  }

  private void assertArraysGoBefore(String function, Runnable end) {
    Recorder.answer("cuCtxGetCurrent", call -> call.give("pctx", Addresses.of(context)));
    create(0x7100_0000);
    cuMipmappedArrayDestroy(create(0x7200_0000));
    create(0x7300_0000);
    List<Long> destroyed = new ArrayList<>();
    Recorder.answer(
        "cuMipmappedArrayDestroy", call -> destroyed.add(call.value("hMipmappedArray")));
    Recorder.expect(function, call -> assertEquals(List.of(0x7300_0000L, 0x7100_0000L), destroyed));
    end.run();
    assertEquals(Recorder.count("cuCtxPushCurrent"), Recorder.count("cuCtxPopCurrent"));
  }

  @Test
  void beforeADestroy() {
    Recorder.expect("cuCtxCreate", call -> call.give("pctx", 0x7400_0000));
    cuCtxCreate(context, 0, new CUdevice());
    assertArraysGoBefore("cuCtxDestroy", () -> cuCtxDestroy(context));
  }

  @Test
  void beforeAReset() {
    CUdevice device = new CUdevice();
    Recorder.expect("cuDevicePrimaryCtxRetain", call -> call.give("pctx", 0x7500_0000));
    cuDevicePrimaryCtxRetain(context, device);
    assertArraysGoBefore("cuDevicePrimaryCtxReset", () -> cuDevicePrimaryCtxReset(device));
    context.close();
  }
}
