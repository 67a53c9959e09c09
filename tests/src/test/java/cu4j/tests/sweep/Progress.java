package cu4j.tests.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * A child's position and counts, in a mapped file: cheap to write, and still there after a crash.
 */
final class Progress {
  enum Counter {
    /** The method, or the seed. */
    UNIT,
    /** The call within the unit. */
    STEP,
    BEATS,
    REMARK_BYTES,
    CALLS,
    SUCCESSES,
    METHODS,
    /** The methods whose ordinary arguments the driver accepted. */
    METHODS_THAT_WORKED
  }

  private static final int TEXT_LENGTH = 128;
  private static final int TEXT = TEXT_LENGTH + Integer.BYTES;
  private static final int REMARKS = 4096;
  private static final int SIZE = 1 << 16;

  private final ByteBuffer memory;

  Progress(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The file lasts for one run.
  private static int place(Counter counter) {
    return counter.ordinal() * Integer.BYTES;
  }

  int get(Counter counter) {
    return memory.getInt(place(counter));
  }

  void set(Counter counter, int value) {
    memory.putInt(place(counter), value);
  }

  void count(Counter counter) {
    set(counter, get(counter) + 1);
  }

  void announce(String call) {
    byte[] text = call.getBytes(UTF_8);
    int length = Math.min(text.length, REMARKS - TEXT);
    memory.put(TEXT, text, text.length - length, length).putInt(TEXT_LENGTH, length);
    count(Counter.BEATS);
  }

  /** Adds to what is printed if the child dies. */
  void remark(String remark) {
    byte[] text = remark.getBytes(UTF_8);
    int used = get(Counter.REMARK_BYTES);
    if (REMARKS + used + text.length <= SIZE) {
      memory.put(REMARKS + used, text);
      set(Counter.REMARK_BYTES, used + text.length);
    }
  }

  void forgetRemarks() {
    set(Counter.REMARK_BYTES, 0);
  }

  String remarks() {
    byte[] text = new byte[get(Counter.REMARK_BYTES)];
    memory.get(REMARKS, text);
    return new String(text, UTF_8);
  }

  String announced() {
    byte[] text = new byte[memory.getInt(TEXT_LENGTH)];
    memory.get(TEXT, text);
    return new String(text, UTF_8);
  }
}
