package cu4j.generator.emit;

import cu4j.generator.model.Api;
import cu4j.generator.rules.Rule;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;

/** Writes enums as classes of int constants, and the headers' numeric macros. */
public final class Constants {
  private static final String BOUND = "(CU|cl_|nvrtc).*";

  private Constants() {}

  public static void write(Api api, Output output) {
    Set<String> names = new TreeSet<>(api.rules().names("enum"));
    api.header().enums.keySet().stream().filter(name -> name.matches(BOUND)).forEach(names::add);
    for (String name : names) {
      Rule rule = api.rules().find("enum", name);
      Map<String, Long> values =
          new LinkedHashMap<>(
              api.header().enums.getOrDefault(name + rule.attributes().get("suffix"), Map.of()));
      if (rule.attributes().has("macros")) {
        values.putAll(macros(api, rule.attributes().get("macros") + ".*"));
      }
      rule.members()
          .forEach((key, words) -> values.putIfAbsent(key, Long.valueOf(words.get("is"))));
      String packageName = rule.attributes().getOr("package", api.packageOf(name));
      output.javaClass(packageName, name, enumClass(name, values));
    }
  }

  /** The source of a class of constants with JCuda's {@code stringFor}. */
  public static String enumClass(String name, Map<String, Long> values) {
    Text text = new Text();
    text.line("/** The values of {@code " + name + "}. */");
    text.open("public class " + name);
    fields(values, text);
    text.line("private " + name + "() {}");
    text.line("");
    text.line("/** Gives the name of a value. */");
    text.open("public static String stringFor(int n)");
    text.open("return switch (n)");
    Set<Long> named = new HashSet<>();
    values.forEach(
        (key, value) -> {
          if (named.add(value)) {
            text.line("case %s -> \"%1$s\";".formatted(key));
          }
        });
    text.line("default -> \"INVALID " + name + ": \" + n;");
    text.close("};");
    text.close();
    text.close();
    return text.toString();
  }

  /** Adds the driver's macros that belong to no enum. */
  static void macros(Api api, Text text) {
    Map<String, Long> values = macros(api, "CU(DA)?_.*");
    values.remove("CUDA_IPC_HANDLE_SIZE"); // The runtime's, whose types cuBLAS's header includes.
    for (String name : api.rules().names("enum")) {
      for (String prefix : api.rules().find("enum", name).attributes().list("macros")) {
        values.keySet().removeIf(key -> key.startsWith(prefix));
      }
    }
    fields(values, text);
  }

  private static void fields(Map<String, Long> values, Text text) {
    values.forEach(
        (key, value) ->
            text.lines(
                List.of(
                    "/** {@code " + key + "}. */",
                    "public static final int %s = %d;".formatted(key, value.intValue()),
                    "")));
  }

  private static Map<String, Long> macros(Api api, String pattern) {
    Map<String, Long> values = new LinkedHashMap<>();
    api.header()
        .macros
        .forEach(
            (name, body) -> {
              if (name.matches(pattern)) {
                evaluate(api, body).ifPresent(value -> values.put(name, value));
              }
            });
    return values;
  }

  private static OptionalLong evaluate(Api api, String body) {
    if (body.matches("-?(0x\\p{XDigit}+|\\d+)")) {
      return OptionalLong.of(Long.decode(body));
    }
    return api.header().enums.values().stream()
        .filter(values -> values.containsKey(body))
        .mapToLong(values -> values.getOrDefault(body, 0L))
        .findFirst();
  }
}
