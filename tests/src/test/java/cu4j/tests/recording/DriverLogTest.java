package cu4j.tests.recording;

import static jcuda.jcublas.JCublas2.cublasSscal;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import java.util.concurrent.atomic.AtomicLong;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.Test;

/** What a library's call leaves in the driver's log must not explain a later failure. */
@OnRecorder
class DriverLogTest {
  @Test
  void aLibrarysCallSkipsTheLogOnlyAfterAnEntry() {
    assertThat(ChildJvm.of(DriverLogTest.class).run().assertSuccess())
        .contains("0 while quiet, 1 after an entry");
  }

  /** In a JVM of its own, since the binding starts to listen only once. */
  public static void main(String[] arguments) {
    Recorder.start(13000);
    AtomicLong listener = new AtomicLong();
    Recorder.expect("cuLogsRegisterCallback", call -> listener.set(call.value("callbackFunc")));
    skipsInTenCalls();
    long quiet = skipsInTenCalls();
    Natives.callBack(listener.get(), new long[4], false);
    System.out.println(quiet + " while quiet, " + skipsInTenCalls() + " after an entry");
    Recorder.verify();
  }

  private static long skipsInTenCalls() {
    long before = Recorder.count("cuLogsCurrent");
    Pointer two = Pointer.to(new float[] {2});
    for (int i = 0; i < 10; i++) {
      cublasSscal(Made.foreign(cublasHandle.class), 1, two, Made.foreign(Pointer.class), 1);
    }
    return Recorder.count("cuLogsCurrent") - before;
  }
}
