package cu4j.tests.recording;

import cu4j.tests.support.TestPaths;
import java.nio.ByteBuffer;

/** The recording library's own functions, in tests/recording/recorder.c. */
final class Natives {
  static final String LIBRARY = TestPaths.library("cu4j-recording").toString();

  static {
    System.load(LIBRARY);
  }

  private Natives() {}

  /** Has every stand-in call {@code recorder.called}. */
  static native void connect(Class<?> recorder);

  static native long facts();

  static native ByteBuffer view(long address, int bytes);

  static native long read(long address, int width);

  static native void write(long address, int width, long bits);

  static native int length(long text);

  static native long address(ByteBuffer direct);

  /** Calls a C function that the binding gave to the driver, and waits for its result. */
  static native long callBack(long code, long[] arguments, boolean onNewThread);
}
