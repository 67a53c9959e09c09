package cu4j.tests.recording;

import static jcuda.driver.CUresult.CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cu4j.tests.recording.Facts.Form;
import cu4j.tests.support.ChildJvm;
import jcuda.CudaException;
import org.junit.jupiter.api.Test;

/** On the oldest driver that is served, a function that it lacks fails alone and says why. */
@OnRecorder
class OlderDriverTest {
  private static final int OLDEST = 12000;

  /** Old enough, and yet not there, as on a system without OpenGL. */
  private static final String WITHHELD = "cuGLInit";

  @Test
  void eachFunctionWorksOrNamesTheVersionThatItNeeds() {
    assertThat(
            ChildJvm.of(OlderDriverTest.class)
                .option("-XX:TieredStopAtLevel=1")
                .run()
                .assertSuccess())
        .containsPattern("[3-9]\\d\\d work, and \\d\\d+ are too new");
  }

  public static void main(String[] arguments) {
    Recorder.start(OLDEST, WITHHELD);
    int working = 0;
    int tooNew = 0;
    for (Form form : Facts.forms) {
      int version = form.version();
      if (version > OLDEST) {
        String needed = "CUDA %d.%d or later, and this one is for 12.0";
        refused(
            form,
            CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER,
            needed.formatted(version / 1000, version % 1000 / 10));
        tooNew++;
      } else if (form.symbol().equals(WITHHELD)) {
        refused(form, CUDA_ERROR_NOT_SUPPORTED, "does not have " + WITHHELD);
      } else if (version > 0) {
        new RoundTrip(form, new Samples(), false).succeed();
        working++;
      }
    }
    System.out.println(working + " work, and " + tooNew + " are too new");
  }

  private static void refused(Form form, int code, String reason) {
    Recorder.reset();
    RoundTrip call = new RoundTrip(form, new Samples(), false);
    CudaException thrown = assertThrows(CudaException.class, call::invoke, form.toString());
    assertEquals(code, thrown.getCode(), thrown.getMessage());
    assertTrue(thrown.getMessage().contains(reason), thrown.getMessage());
    assertEquals(0, Recorder.count(form.symbol()), "an older version must not stand in");
  }
}
