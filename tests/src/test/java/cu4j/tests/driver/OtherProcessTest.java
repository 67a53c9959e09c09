package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.INTEROP;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUevent_flags.CU_EVENT_INTERPROCESS;
import static jcuda.driver.CUipcMem_flags.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
import static jcuda.driver.CUprocessState.CU_PROCESS_STATE_CHECKPOINTED;
import static jcuda.driver.CUprocessState.CU_PROCESS_STATE_LOCKED;
import static jcuda.driver.CUprocessState.CU_PROCESS_STATE_RUNNING;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessCheckpoint;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessGetRestoreThreadId;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessGetState;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessLock;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessRestore;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessUnlock;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuIpcCloseMemHandle;
import static jcuda.driver.JCudaDriver.cuIpcGetEventHandle;
import static jcuda.driver.JCudaDriver.cuIpcGetMemHandle;
import static jcuda.driver.JCudaDriver.cuIpcOpenEventHandle;
import static jcuda.driver.JCudaDriver.cuIpcOpenMemHandle;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.TestDevice;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.IntSupplier;
import jcuda.driver.CUcheckpointCheckpointArgs;
import jcuda.driver.CUcheckpointLockArgs;
import jcuda.driver.CUcheckpointRestoreArgs;
import jcuda.driver.CUcheckpointUnlockArgs;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUipcEventHandle;
import jcuda.driver.CUipcMemHandle;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

@NotOnSimulator(INTEROP)
class OtherProcessTest extends DriverFixture {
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
      ChildJvm.of(Peer.class, hex.formatHex(memoryHandle.reserved), hex.formatHex(eventHandle.reserved))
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

  @Test
  void memorySurvivesACheckpoint() {
    ChildJvm.of(Checkpointed.class).timeout(Duration.ofSeconds(25)).run().assertSuccess();
  }

  static final class Checkpointed {
    public static void main(String[] arguments) {
      TestDevice.makeCurrent();
      CUdeviceptr memory = filled(new CUdeviceptr(), made -> cuMemAlloc(made, 8));
      write(memory, 5, 6);
      int self = (int) ProcessHandle.current().pid();
      IntSupplier state = () -> intFrom(now -> cuCheckpointProcessGetState(self, now));
      assertThat(state.getAsInt()).isEqualTo(CU_PROCESS_STATE_RUNNING);
      int thread = intFrom(id -> cuCheckpointProcessGetRestoreThreadId(self, id));
      assertThat(Path.of("/proc/self/task/" + thread)).exists();
      var patience = new CUcheckpointLockArgs();
      patience.timeoutMs = 10_000;
      cuCheckpointProcessLock(self, patience);
      assertThat(state.getAsInt()).isEqualTo(CU_PROCESS_STATE_LOCKED);
      cuCheckpointProcessCheckpoint(self, new CUcheckpointCheckpointArgs());
      assertThat(state.getAsInt()).isEqualTo(CU_PROCESS_STATE_CHECKPOINTED);
      cuCheckpointProcessRestore(self, new CUcheckpointRestoreArgs());
      assertThat(state.getAsInt()).isEqualTo(CU_PROCESS_STATE_LOCKED);
      cuCheckpointProcessUnlock(self, new CUcheckpointUnlockArgs());
      assertHolds(memory, 5, 6);
    }
  }
}
