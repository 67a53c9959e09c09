package cu4j.tests.driver;

import static jcuda.driver.CUlogLevel.CU_LOG_LEVEL_ERROR;
import static jcuda.driver.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
import static jcuda.driver.JCudaDriver.cuDeviceRegisterAsyncNotification;
import static jcuda.driver.JCudaDriver.cuDeviceUnregisterAsyncNotification;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuLogsRegisterCallback;
import static jcuda.driver.JCudaDriver.cuLogsUnregisterCallback;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSize;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSizeWithFlags;
import static jcuda.driver.JCudaDriver.cuStreamAddCallback;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuUserObjectCreate;
import static jcuda.driver.JCudaDriver.cuUserObjectRelease;
import static jcuda.driver.JCudaDriver.cuUserObjectRetain;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import jcuda.driver.CUasyncCallback;
import jcuda.driver.CUasyncCallbackHandle;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlogsCallback;
import jcuda.driver.CUlogsCallbackHandle;
import jcuda.driver.CUoccupancyB2DSize;
import jcuda.driver.CUstream;
import jcuda.driver.CUuserObject;
import org.junit.jupiter.api.Test;

/** Each callback is held while the driver may call it, and released after. */
class CallbackTest extends DriverFixture {
  private final Watched watched = new Watched();

  private void assertRunsOnce(Consumer<CUstream> enqueue, String expected) {
    CUstream stream = stream();
    try (Gate unused = new Gate(stream)) {
      enqueue.accept(stream);
      watched.assertHeld();
      assertThat(watched.calls()).isEmpty();
    }
    cuStreamSynchronize(stream);
    assertThat(watched.calls()).containsExactly(expected);
    watched.assertReleased();
  }

  @Test
  void aHostFunctionRunsInItsTurn() {
    assertRunsOnce(stream -> cuLaunchHostFunc(stream, watched::hear, watched.payload("a")), "a");
  }

  @Test
  void aStreamCallbackGetsItsStreamAndStatus() {
    assertRunsOnce(
        stream ->
            cuStreamAddCallback(
                stream,
                (given, status, data) -> watched.hear(List.of(given.equals(stream), status, data)),
                watched.payload("b"),
                0),
        "[true, 0, b]");
  }

  private CUoccupancyB2DSize fittingAtMost(int threads) {
    Object payload = watched.payload("size");
    return blockSize -> {
      watched.hear(payload);
      return blockSize <= threads ? 0 : 1 << 20;
    };
  }

  @Test
  void occupancyAsksForEachBlocksSharedMemory() {
    CUfunction add = add();
    int[] grid = new int[1];
    int[] block = new int[1];
    cuOccupancyMaxPotentialBlockSize(grid, block, add, fittingAtMost(128), 0, 0);
    assertThat(block).containsExactly(128);
    watched.assertReleased();
    cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, add, fittingAtMost(256), 0, 0, 0);
    assertThat(block).containsExactly(256);
    watched.assertReleased();
  }

  @Test
  void aUserObjectEndsWithItsLastReference() {
    var object = new CUuserObject();
    cuUserObjectCreate(
        object, watched.payload("c"), watched::hear, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    cuUserObjectRetain(object, 2);
    cuUserObjectRelease(object, 2);
    watched.assertHeld();
    assertThat(watched.calls()).isEmpty();
    cuUserObjectRelease(object, 1);
    watched.assertReleased();
    assertThat(watched.calls()).containsExactly("c");
  }

  @Test
  void aLogCallbackHearsOfFailuresWhileRegistered() {
    CUlogsCallback listener = (data, level, text) -> watched.hear(data + " " + level + " " + text);
    var handle =
        own(
            new CUlogsCallbackHandle(),
            h -> cuLogsRegisterCallback(listener, watched.payload("d"), h));
    watched.assertHeld();
    DiagnosticsTest.failInTheDriver();
    Watched.eventually("the callback runs", () -> !watched.calls().isEmpty());
    assertThat(watched.calls())
        .anyMatch(line -> line.matches("(?s)d " + CU_LOG_LEVEL_ERROR + " .+"));
    cuLogsUnregisterCallback(handle);
    watched.assertReleased();
  }

  /** Only Windows goes over a memory budget, so nothing here can make the driver call it. */
  @Test
  void aNotificationCallbackIsHeldWhileRegistered() {
    CUasyncCallback listener = (info, data, handle) -> watched.hear(data);
    var handle =
        own(
            new CUasyncCallbackHandle(),
            h -> cuDeviceRegisterAsyncNotification(device(), listener, watched.payload("e"), h));
    watched.assertHeld();
    cuDeviceUnregisterAsyncNotification(device(), handle);
    watched.assertReleased();
  }
}
