package cu4j.tests.recording;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs a class's tests on the recording library, and verifies the {@link Recorder} after each. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("recording")
@ExtendWith(OnRecorder.Extension.class)
@interface OnRecorder {
  /** Gives each test a recorder with nothing arranged. */
  final class Extension implements BeforeEachCallback, AfterEachCallback {
    @Override
    public void beforeEach(ExtensionContext context) {
      Recorder.start(JCudaDriver.CUDA_VERSION);
      Recorder.reset();
    }

    @Override
    public void afterEach(ExtensionContext context) {
      Recorder.verify();
    }
  }
}
