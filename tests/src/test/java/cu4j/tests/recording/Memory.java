package cu4j.tests.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A place in native memory, as the driver sees it. */
record Memory(long address) {
  /** Like the driver's own strings and lists, these are never freed. */
  private static final List<ByteBuffer> allocated = new ArrayList<>();

  static synchronized Memory allocate(int bytes) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(bytes + 1);
    allocated.add(buffer);
    return new Memory(Natives.address(buffer));
  }

  static Memory of(String text) {
    Memory memory = allocate(text.getBytes(UTF_8).length + 1);
    memory.setText(text);
    return memory;
  }

  Memory plus(long bytes) {
    return new Memory(address + bytes);
  }

  /** Where the pointer that is stored here points. */
  Memory target() {
    return new Memory(get(Long.BYTES));
  }

  /** Where element {@code index} of the list of pointers that starts here points. */
  Memory target(int index) {
    return plus((long) Long.BYTES * index).target();
  }

  /** The unsigned number of this width. */
  long get(int width) {
    return Natives.read(notNull(), width);
  }

  void set(int width, long bits) {
    Natives.write(notNull(), width, bits);
  }

  byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    view(count).get(bytes);
    return bytes;
  }

  void setBytes(byte[] bytes) {
    view(bytes.length).put(bytes);
  }

  String text() {
    return new String(bytes(Natives.length(address)), UTF_8);
  }

  void setText(String text) {
    setBytes((text + "\0").getBytes(UTF_8));
  }

  private ByteBuffer view(int bytes) {
    return Natives.view(notNull(), bytes);
  }

  private long notNull() {
    if (address == 0) {
      throw new AssertionError("The library got a null pointer");
    }
    return address;
  }
}
