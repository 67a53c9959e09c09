package cu4j.generator.emit;

import cu4j.generator.model.Binding;
import cu4j.generator.model.Binding.NativeArgument;
import cu4j.generator.model.Binding.Stage;
import cu4j.generator.model.Form;
import cu4j.generator.model.Library;
import cu4j.generator.rules.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Writes the C entry points, one file for each group of the API. */
public final class EntryPoints {
  private EntryPoints() {}

  public static void write(List<Library> libraries, Output output) {
    Text index = new Text();
    index.line("#include \"natives.h\"");
    List<String> rows = new ArrayList<>();
    for (Library library : libraries) {
      groups(library)
          .forEach(
              (group, forms) -> {
                output.source("native/generated/" + group + ".c", file(library, group, forms));
                index.line("extern const Native natives_" + group + "[];");
                rows.add("{LIBRARY_%s, natives_%s},".formatted(library.id(), group));
              });
      for (String table : library.attributes().list("natives")) {
        index.line("extern const Native " + table + "[];");
        rows.add("{LIBRARY_%s, %s},".formatted(library.id(), table));
      }
    }
    index.line("");
    index.open("const NativeGroup native_groups[] =");
    index.lines(rows);
    index.line("{LIBRARY_COUNT, NULL},");
    index.close("};");
    output.source("native/generated/native_groups.c", index.toString());
  }

  private static Map<String, List<Form>> groups(Library library) {
    Map<String, List<Form>> groups = new TreeMap<>();
    for (Form form : library.forms()) {
      if (!form.attributes().has("handwritten")) {
        String group = (library.id() + " " + form.area()).strip().replace(' ', '_');
        groups.computeIfAbsent(group.toLowerCase(Locale.ROOT), g -> new ArrayList<>()).add(form);
      }
    }
    return groups;
  }

  private static String file(Library library, String group, List<Form> forms) {
    Text text = new Text();
    text.line("#include \"entry.h\"");
    library.attributes().list("includes").forEach(h -> text.line("#include \"" + h + "\""));
    forms.forEach(form -> entry(library.attributes(), form, text));
    text.line("");
    text.open("const Native natives_" + group + "[] =");
    for (Form form : forms) {
      StringBuilder signature = new StringBuilder();
      form.nativeArguments().forEach(argument -> signature.append(descriptor(argument.type())));
      text.line("{\"%s\", \"(%s)I\", (void *)%1$s},".formatted(form.nativeName(), signature));
    }
    text.line("{NULL, NULL, NULL},");
    text.close("};");
    return text.toString();
  }

  static String descriptor(String primitive) {
    return switch (primitive) {
      case "Object" -> "Ljava/lang/Object;";
      case "long" -> "J";
      default -> primitive.substring(0, 1).toUpperCase(Locale.ROOT);
    };
  }

  private static void entry(Words library, Form form, Text text) {
    StringBuilder parameters = new StringBuilder("JNIEnv *env, UNUSED jclass cls");
    for (NativeArgument argument : form.nativeArguments()) {
      String type = "j" + argument.type().toLowerCase(Locale.ROOT);
      parameters.append(", ").append(type).append(' ').append(argument.name());
    }
    text.line("");
    String modifiers = form.attributes().has("hot") ? "HOT static" : "static";
    text.open(modifiers + " jint " + form.nativeName() + "(" + parameters + ")");
    if (form.attributes().has("quick")) {
      text.line("int tried = " + form.attributes().get("quick") + ";");
      text.line("if (__builtin_expect(tried == 0, 1)) return 0;");
    }
    text.line("Call call;");
    text.line(
        "call_begin(&call, env, FN_%s, \"%s\");".formatted(form.symbol().id(), form.javaName()));
    if (library.has("begins")) {
      text.line(library.get("begins") + ";");
    }
    if (form.attributes().has("outputsOnFailure")) {
      text.line("call.outputs_on_failure = true;");
    }
    form.bindings().stream()
        .filter(binding -> binding.stage != Stage.LATE)
        .sorted(Comparator.comparing(binding -> binding.stage))
        .forEach(binding -> text.lines(binding.setup));
    invocation(library.getOr("ready", "call_ready(&call)"), form, text);
    text.line("return " + library.getOr("ends", "call_end(&call)") + ";");
    text.close();
  }

  private static void invocation(String ready, Form form, Text text) {
    List<String> before = new ArrayList<>();
    List<String> results = new ArrayList<>();
    for (Binding binding : form.bindings()) {
      before.addAll(binding.stage == Stage.LATE ? binding.setup : List.of());
      results.addAll(binding.results);
    }
    before.addAll(statements(form, "before"));
    String direct =
        "DRIVER(%s)(%s)".formatted(form.symbol().id(), Text.join(form.bindings(), b -> b.argument));
    if (form.attributes().has("quick")) {
      direct = "tried != QUICK_DECLINED ? tried : (int)" + direct;
    }
    String call = "call.result = " + form.attributes().getOr("calls", direct) + ";";
    List<String> explain = statements(form, "explain");
    if (before.isEmpty()) {
      text.line("if (" + ready + ") " + call);
    } else {
      text.open("if (" + ready + ")");
      text.lines(before);
      text.line("if (call_ok(&call)) " + call);
      text.close();
    }
    block("call_failed", explain, text);
    if (form.attributes().has("outputsOnFailure")) {
      block("call_has_outputs", results, text);
      results.clear();
    }
    results.addAll(statements(form, "after"));
    block("call_ok", results, text);
  }

  private static void block(String condition, List<String> statements, Text text) {
    if (statements.size() == 1) {
      text.line("if (" + condition + "(&call)) " + statements.get(0));
    } else if (!statements.isEmpty()) {
      text.open("if (" + condition + "(&call))");
      text.lines(statements);
      text.close();
    }
  }

  private static List<String> statements(Form form, String attribute) {
    return form.rule().each(attribute).stream().map(code -> code + ";").toList();
  }
}
