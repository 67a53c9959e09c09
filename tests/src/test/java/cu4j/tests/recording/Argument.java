package cu4j.tests.recording;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One C parameter's part in a round trip.
 *
 * @param java what the method is given for it
 * @param inLibrary checks what arrived, and writes any output
 * @param afterwards checks that the output came back
 */
record Argument(List<Object> java, Consumer<Call> inLibrary, Runnable afterwards) {
  static Argument input(Consumer<Call> inLibrary, Object... java) {
    return new Argument(Arrays.asList(java), inLibrary, () -> {});
  }

  static Argument output(Object java, Consumer<Call> inLibrary, Runnable afterwards) {
    return new Argument(List.of(java), inLibrary, afterwards);
  }
}
