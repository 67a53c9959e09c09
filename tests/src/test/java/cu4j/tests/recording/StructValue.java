package cu4j.tests.recording;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import cu4j.tests.recording.Facts.Field;
import cu4j.tests.recording.Facts.Struct;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jcuda.driver.CUhostFn;

/**
 * A struct with a value in every field.
 *
 * @param parts those in use
 * @param idle the other members of unions, which Java sets too and C must not see
 */
record StructValue(Class<?> type, Struct struct, List<Part> parts, List<Part> idle)
    implements Value {
  /** Each CLASS.FIELD that has arrived intact, one way or the other. */
  static final Set<String> checked = new HashSet<>();

  /** A field and its value. */
  record Part(Field field, Value value) {
    boolean isOutput() {
      return field.words().has("out");
    }
  }

  static java.lang.reflect.Field javaField(Class<?> type, String name) {
    try {
      java.lang.reflect.Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException inherited) {
      return javaField(type.getSuperclass(), name);
    }
  }

  @Override
  public int size() {
    return struct.size();
  }

  @Override
  public Object toJava() {
    Object object = Value.newInstance(type);
    for (Part part : Stream.concat(parts.stream(), idle.stream()).toList()) {
      if (!part.isOutput()) {
        set(object, part.field.name(), part.value.toJava());
      }
    }
    for (Field field : struct.fields()) {
      if (javaField(type, field.name()).getType() == CUhostFn.class) {
        set(object, field.name(), (CUhostFn) userData -> {});
      }
    }
    return object;
  }

  private void set(Object object, String name, Object value) {
    try {
      javaField(type, name).set(object, value);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void assertJava(Object actual) {
    for (Part part : parts) {
      try {
        part.value.assertJava(javaField(type, part.field.name()).get(actual));
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
      checked.add(struct.name() + "." + part.field.name());
    }
  }

  @Override
  public void toNative(Memory place) {
    parts.forEach(part -> part.value.toNative(place.plus(part.field.offset())));
  }

  @Override
  public void assertNative(Memory place) {
    for (Part part : parts) {
      if (!part.isOutput()) {
        part.value.assertNative(place.plus(part.field.offset()));
        checked.add(struct.name() + "." + part.field.name());
      }
    }
    if (size() > 0) {
      assertEquals(0, place.address() % struct.alignment(), struct.name() + " is misaligned");
      byte[] rest = place.bytes(size());
      clearFields(rest);
      assertArrayEquals(new byte[size()], rest, "the unused bytes of " + struct.name());
    }
  }

  private void clearFields(byte[] bytes) {
    for (Part part : parts) {
      if (part.value instanceof StructValue nested && nested.size() == 0) {
        nested.clearFields(bytes);
      } else if (!part.isOutput()) {
        clear(bytes, part.field);
      }
    }
    struct.fields().stream().filter(Samples::isCustom).forEach(field -> clear(bytes, field));
  }

  private static void clear(byte[] bytes, Field field) {
    Arrays.fill(bytes, field.offset(), field.offset() + field.size(), (byte) 0);
  }

  @Override
  public void report(Memory place) {
    for (Part part : parts) {
      if (part.isOutput()) {
        part.value.toNative(place.plus(part.field.offset()));
      } else {
        part.value.report(place.plus(part.field.offset()));
      }
    }
  }
}
