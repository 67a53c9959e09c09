package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.INTEROP;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUevent_flags.CU_EVENT_INTERPROCESS;
import static jcuda.driver.CUipcMem_flags.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuIpcCloseMemHandle;
import static jcuda.driver.JCudaDriver.cuIpcGetEventHandle;
import static jcuda.driver.JCudaDriver.cuIpcGetMemHandle;
import static jcuda.driver.JCudaDriver.cuIpcOpenEventHandle;
import static jcuda.driver.JCudaDriver.cuIpcOpenMemHandle;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.TestDevice;
import java.util.HexFormat;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUipcEventHandle;
import jcuda.driver.CUipcMemHandle;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@NotOnSimulator(INTEROP)
@Order(DriverFixture.LATE)
class IpcTest extends DriverFixture {
  @Test
  void anotherJvmWritesToOurMemory() {
    CUdeviceptr memory = ints(1, 2);
    int flags = CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING;
    CUevent event = own(new CUevent(), made -> cuEventCreate(made, flags));
    var memoryHandle = filled(new CUipcMemHandle(), handle -> cuIpcGetMemHandle(handle, memory));
    var eventHandle = filled(new CUipcEventHandle(), handle -> cuIpcGetEventHandle(handle, event));
    HexFormat hex = HexFormat.of();
    CUstream stream = stream();
    try (Gate unused = new Gate(stream)) {
      cuEventRecord(event, stream);
      ChildJvm.of(
              Peer.class, hex.formatHex(memoryHandle.reserved), hex.formatHex(eventHandle.reserved))
          .run()
          .assertSuccess();
    }
    assertHolds(memory, 1, 20);
  }

  static final class Peer {
    public static void main(String[] arguments) {
      TestDevice.makeCurrent();
      var memoryHandle = new CUipcMemHandle();
      memoryHandle.reserved = HexFormat.of().parseHex(arguments[0]);
      var memory = new CUdeviceptr();
      cuIpcOpenMemHandle(memory, memoryHandle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
      assertHolds(memory, 1, 2);
      write(memory.withByteOffset(4), 20);
      cuIpcCloseMemHandle(memory);
      assertFails(CUDA_ERROR_INVALID_VALUE, () -> write(memory, 0));

      var eventHandle = new CUipcEventHandle();
      eventHandle.reserved = HexFormat.of().parseHex(arguments[1]);
      try (var event = new CUevent()) {
        cuIpcOpenEventHandle(event, eventHandle);
        assertThat(cuEventQuery(event)).isEqualTo(CUDA_ERROR_NOT_READY);
      }
    }
  }
}
