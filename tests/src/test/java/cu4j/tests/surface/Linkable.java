package cu4j.tests.surface;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What another program can link against in one class, spelt as the API lists spell it. */
final class Linkable {
  private final Map<String, Object> entries = new HashMap<>();

  /** Empty for a class that is absent or not public. */
  Linkable(String className) {
    try {
      Class<?> type = Class.forName(className, false, Linkable.class.getClassLoader());
      if (Modifier.isPublic(type.getModifiers())) {
        describe(type);
      }
    } catch (ClassNotFoundException absent) {
      entries.clear();
    }
  }

  boolean has(String entry) {
    return entries.containsKey(entry);
  }

  /** The value of a static field that {@link #has} found. */
  String value(String entry) throws IllegalAccessException {
    return String.valueOf(((Field) entries.get(entry)).get(null));
  }

  private void describe(Class<?> type) {
    entries.put(type.isInterface() ? "interface" : "class", type);
    Stream.of(type.getDeclaredConstructors()).forEach(c -> add(c, "new" + parameters(c)));
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      if (owner != type) {
        entries.put("extends " + owner.getName(), owner);
      }
      for (Method m : owner.getDeclaredMethods()) {
        add(m, m.getReturnType().getTypeName() + " " + m.getName() + parameters(m));
      }
      for (Field field : owner.getDeclaredFields()) {
        add(field, field.getType().getTypeName() + " " + field.getName());
      }
    }
  }

  private void add(Member member, String signature) {
    int modifiers = member.getModifiers();
    String entry = (Modifier.isStatic(modifiers) ? "static " : "") + signature;
    if (Modifier.isPublic(modifiers)) {
      entries.putIfAbsent(entry, member);
    }
    if (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers)) {
      entries.putIfAbsent("protected " + entry, member);
    }
  }

  private static String parameters(Executable code) {
    String list =
        Arrays.stream(code.getParameterTypes()).map(Class::getTypeName).collect(joining(","));
    return "(" + (code.isVarArgs() ? list.substring(0, list.length() - 2) + "..." : list) + ")";
  }
}
