package cu4j.tests.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Tells whether the binding still holds a callback's payload, which nothing else refers to. */
public final class Watched {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final List<String> calls = new CopyOnWriteArrayList<>();
  private WeakReference<Object> payload = new WeakReference<>(null);

  private record Payload(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  /** A new object that prints as the text. */
  public Object payload(String text) {
    Object made = new Payload(text);
    payload = new WeakReference<>(made);
    return made;
  }

  /** For the callback to call with what it got. */
  public void hear(Object given) {
    calls.add(String.valueOf(given));
  }

  public List<String> calls() {
    return calls;
  }

  public void assertHeld() {
    System.gc();
    assertThat(payload.refersTo(null)).as("the payload was collected").isFalse();
  }

  public void assertReleased() {
    eventually(
        "the payload is collected",
        () -> {
          System.gc();
          return payload.refersTo(null);
        });
  }

  /** For what the driver does on a thread of its own, in its own time. */
  public static void eventually(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(Duration.ofNanos(System.nanoTime() - start)).as(what).isLessThan(PATIENCE);
      LockSupport.parkNanos(10_000_000);
    }
  }
}
