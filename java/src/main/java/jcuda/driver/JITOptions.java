package jcuda.driver;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Options for the JIT compiler and the linker, by their {@link CUjit_option}. A call writes its
 * logs and other outputs back here, also when it fails.
 */
public final class JITOptions {
  private final Map<Integer, @Nullable Object> values = new LinkedHashMap<>();

  /** Makes an empty set. */
  public JITOptions() {}

  /** Sets an option that has no value. */
  public void put(int key) {
    values.put(key, null);
  }

  /** Sets an option. */
  public void putInt(int key, int value) {
    values.put(key, value);
  }

  /** Sets an option. */
  public void putFloat(int key, float value) {
    values.put(key, value);
  }

  /** Sets the array that a log goes to. */
  public void putBytes(int key, byte[] value) {
    values.put(key, value);
  }

  /** Drops an option. */
  public void remove(int key) {
    values.remove(key);
  }

  /** Gives an option's value; 0 if it is not an int. */
  public int getInt(int key) {
    return values.get(key) instanceof Integer value ? value : 0;
  }

  /** Gives an option's value; 0 if it is not a float. */
  public float getFloat(int key) {
    return values.get(key) instanceof Float value ? value : 0;
  }

  /** Gives a log's array; null if the option has none. */
  public byte @Nullable [] getBytes(int key) {
    return values.get(key) instanceof byte[] value ? value : null;
  }

  /** Gives a log's text; null if the option has no array. */
  public @Nullable String getString(int key) {
    byte[] bytes = getBytes(key);
    if (bytes == null) {
      return null;
    }
    int length = 0;
    while (length < bytes.length && bytes[length] != 0) {
      length++;
    }
    return new String(bytes, 0, length, StandardCharsets.UTF_8);
  }

  /** Describes the options, one on each line. */
  public String toFormattedString() {
    return "JITOptions:\n    " + describe("\n    ");
  }

  @Override
  public String toString() {
    return "JITOptions[" + describe(",") + "]";
  }

  private String describe(String separator) {
    return values.keySet().stream()
        .map(
            key ->
                CUjit_option.stringFor(key)
                    + "="
                    + (getBytes(key) == null ? values.get(key) : getString(key)))
        .collect(Collectors.joining(separator));
  }
}
