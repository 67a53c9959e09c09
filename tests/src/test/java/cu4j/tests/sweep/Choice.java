package cu4j.tests.sweep;

import java.util.function.Function;

/** A value for a slot, made only when a call needs it. The text continues the slot's name. */
record Choice(String text, Function<World, Object> make) {
  static Choice of(String description, Function<World, Object> make) {
    return new Choice(" = " + description, make);
  }

  static Choice constant(Object value) {
    return of(String.valueOf(value), world -> value);
  }
}
