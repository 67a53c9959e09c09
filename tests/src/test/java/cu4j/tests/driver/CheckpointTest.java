package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.INTEROP;
import static jcuda.driver.CUprocessState.CU_PROCESS_STATE_CHECKPOINTED;
import static jcuda.driver.CUprocessState.CU_PROCESS_STATE_LOCKED;
import static jcuda.driver.CUprocessState.CU_PROCESS_STATE_RUNNING;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessCheckpoint;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessGetRestoreThreadId;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessGetState;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessLock;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessRestore;
import static jcuda.driver.JCudaDriver.cuCheckpointProcessUnlock;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.TestDevice;
import java.nio.file.Path;
import jcuda.driver.CUcheckpointCheckpointArgs;
import jcuda.driver.CUcheckpointLockArgs;
import jcuda.driver.CUcheckpointRestoreArgs;
import jcuda.driver.CUcheckpointUnlockArgs;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** In a child JVM, since a checkpoint stops all of a process's work. */
@NotOnSimulator(INTEROP)
@Order(DriverFixture.LATE + 1)
class CheckpointTest {
  @Test
  void memorySurvivesACheckpoint() {
    // The driver sets SIGPIPE to be ignored, which -Xcheck:jni would report.
    ChildJvm.of(Checkpointed.class).option("-XX:+AllowUserSignalHandlers").run().assertSuccess();
  }

  static final class Checkpointed extends DriverFixture {
    private static final int SELF = (int) ProcessHandle.current().pid();

    private static void assertState(int expected) {
      assertThat(intFrom(state -> cuCheckpointProcessGetState(SELF, state))).isEqualTo(expected);
    }

    public static void main(String[] arguments) {
      TestDevice.makeCurrent();
      CUdeviceptr memory = new Checkpointed().ints(5, 6);
      assertState(CU_PROCESS_STATE_RUNNING);
      int thread = intFrom(id -> cuCheckpointProcessGetRestoreThreadId(SELF, id));
      assertThat(Path.of("/proc/self/task/" + thread)).exists();
      var patience = new CUcheckpointLockArgs();
      patience.timeoutMs = 60_000;
      cuCheckpointProcessLock(SELF, patience);
      assertState(CU_PROCESS_STATE_LOCKED);
      cuCheckpointProcessCheckpoint(SELF, new CUcheckpointCheckpointArgs());
      assertState(CU_PROCESS_STATE_CHECKPOINTED);
      cuCheckpointProcessRestore(SELF, new CUcheckpointRestoreArgs());
      assertState(CU_PROCESS_STATE_LOCKED);
      cuCheckpointProcessUnlock(SELF, new CUcheckpointUnlockArgs());
      assertHolds(memory, 5, 6);
    }
  }
}
