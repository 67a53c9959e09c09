package cu4j.tests.sweep;

import java.lang.reflect.Field;

/** A place for a value: a parameter, or a field or element of one. The scope is the path to it. */
record Slot(String scope, String name, Class<?> type) {
  Slot field(Field field) {
    return new Slot(scope + "/" + name, field.getName(), field.getType());
  }

  Slot element() {
    return new Slot(scope, name, type.getComponentType());
  }
}
