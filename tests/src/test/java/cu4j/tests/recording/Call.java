package cu4j.tests.recording;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A call that has reached the recording library. Its memory lasts only until it is answered. */
final class Call {
  /** Where one argument is, with the sizes that the C compiler gives it and what it points to. */
  record Slot(Memory place, int size, int pointeeSize) {
    long bits() {
      return place.get(size);
    }
  }

  private static final int ARGUMENT_BYTES = 32;

  final String function;
  final int version;
  private final Map<String, Slot> slots = new LinkedHashMap<>();

  /** What the library returns. */
  long result;

  Call(String function, int version, Memory arguments) {
    this.function = function;
    this.version = version;
    for (Memory at = arguments; at.get(8) != 0; at = at.plus(ARGUMENT_BYTES)) {
      Slot slot = new Slot(at.target(1), (int) at.plus(16).get(8), (int) at.plus(24).get(8));
      slots.put(at.target().text(), slot);
    }
  }

  Slot slot(String name) {
    Slot slot = slots.get(name);
    if (slot == null) {
      throw new AssertionError(function + " at " + version + " has " + slots.keySet());
    }
    return slot;
  }

  String lastParameter() {
    return List.copyOf(slots.keySet()).get(slots.size() - 1);
  }

  long value(String name) {
    return slot(name).bits();
  }

  /** Where a pointer argument points. */
  Memory at(String name) {
    return slot(name).place.target();
  }

  /** Writes a number or a handle through a pointer argument. */
  void give(String name, long bits) {
    at(name).set(slot(name).pointeeSize, bits);
  }
}
