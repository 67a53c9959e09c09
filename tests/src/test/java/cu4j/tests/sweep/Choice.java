package cu4j.tests.sweep;

import java.util.function.Function;

/** A value for a slot, made only when a call needs it. The text continues the slot's name. */
record Choice(String text, boolean needsContexts, Function<World, Object> make) {
  static Choice of(String description, Function<World, Object> make) {
    return new Choice(" = " + description, false, make);
  }

  /** One that takes more contexts than the primary one, which a real driver is slow to make. */
  static Choice withContexts(String description, Function<World, Object> make) {
    return new Choice(" = " + description, true, make);
  }

  static Choice constant(Object value) {
    return of(String.valueOf(value), world -> value);
  }
}
