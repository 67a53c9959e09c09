package cu4j.generator.emit;

import cu4j.generator.model.Binding;
import cu4j.generator.model.Binding.NativeArgument;
import cu4j.generator.model.Binding.Stage;
import cu4j.generator.model.Form;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes the C entry points, one file for each group of the API. */
public final class EntryPoints {
  private EntryPoints() {}

  public static void write(Unit unit) {
    String folder = unit.library().nativeFolder() + "entry_points/";
    groups(unit)
        .forEach(
            (group, forms) ->
                unit.output().source(folder + group + ".c", file(unit, group, forms)));
  }

  static Map<String, List<Form>> groups(Unit unit) {
    Map<String, List<Form>> groups = new TreeMap<>();
    for (Form form : unit.boundForms()) {
      String plain = form.attributes().has("shared") ? "shared" : "calls";
      String group = unit.id() + "_" + (form.area().isEmpty() ? plain : form.area());
      groups.computeIfAbsent(group.replace(' ', '_'), g -> new ArrayList<>()).add(form);
    }
    return groups;
  }

  static void includes(Unit unit, Text text) {
    text.line("#include \"" + unit.id() + "_library.h\"");
    text.line("#include \"entry.h\"");
    unit.attributes().list("includes").forEach(file -> text.line("#include \"" + file + "\""));
  }

  private static String file(Unit unit, String group, List<Form> forms) {
    Text text = new Text();
    includes(unit, text);
    List<Family> families = Family.of(unit, forms);
    families.forEach(family -> entry(unit, family, text));
    text.line("");
    text.open("const Native natives_" + group + "[] =");
    for (Family family : families) {
      Form form = family.first();
      String signature = (family.isShared() ? "I" : "") + descriptors(form.nativeArguments());
      if (form.quickOutput().isPresent()) {
        register(form.quickName(), "(" + descriptors(form.quickArguments()) + ")J", text);
        signature += "J";
      }
      register(form.nativeName(), "(" + signature + ")I", text);
    }
    text.line("{NULL, NULL, NULL},");
    text.close("};");
    return text.toString();
  }

  private static void register(String name, String signature, Text text) {
    text.line("{\"%s\", \"%s\", (void *)%1$s},".formatted(name, signature));
  }

  private static String descriptors(List<NativeArgument> arguments) {
    return arguments.stream().map(a -> descriptor(a.type())).collect(Collectors.joining());
  }

  private static String declared(List<NativeArgument> arguments) {
    return arguments.stream()
        .map(a -> ", j" + a.type().toLowerCase(Locale.ROOT) + " " + a.name())
        .collect(Collectors.joining());
  }

  static String descriptor(String primitive) {
    return switch (primitive) {
      case "Object" -> "Ljava/lang/Object;";
      case "long" -> "J";
      case "boolean" -> "Z";
      default -> primitive.substring(0, 1).toUpperCase(Locale.ROOT);
    };
  }

  private static void entry(Unit unit, Family family, Text text) {
    Form form = family.first();
    String parameters =
        "JNIEnv *env, UNUSED jclass cls"
            + (family.isShared() ? ", jint member" : "")
            + declared(form.nativeArguments());
    String name = form.nativeName();
    if (family.isShared()) {
      text.line("");
      text.open("static jint %s(%s)".formatted(name, parameters));
      family.writeBody(unit, text);
      text.close();
      return;
    }
    if (!form.attributes().has("quick")) {
      inFull(unit, form, "static jint %s(%s)".formatted(name, parameters), text);
      return;
    }
    if (form.quickOutput().isPresent()) {
      inFull(unit, form, "static jint %s(%s, Quick tried)".formatted(name, parameters), text);
      text.line("");
      text.open(
          "__attribute__((flatten)) static jlong %s(UNUSED JNIEnv *env, UNUSED jclass cls%s)"
              .formatted(form.quickName(), declared(form.quickArguments())));
      text.line("return " + form.attributes().get("quick") + ";");
      text.close();
      return;
    }
    inFull(
        unit,
        form,
        "__attribute__((noinline)) static jint %s_in_full(%s, Quick tried)"
            .formatted(name, parameters),
        text);
    text.line("");
    text.open("__attribute__((flatten)) static jint %s(%s)".formatted(name, parameters));
    text.line("Quick tried = " + form.attributes().get("quick") + ";");
    text.line("if (quick_succeeded(tried)) return 0;");
    text.line(
        "return %s_in_full(env, cls, %s, tried);"
            .formatted(name, Text.join(form.nativeArguments(), NativeArgument::name)));
    text.close();
  }

  private static void inFull(Unit unit, Form form, String declaration, Text text) {
    text.line("");
    text.open(declaration);
    body(unit, form, text);
    text.close();
  }

  static void body(Unit unit, Form form, Text text) {
    boolean computes = unit.attributes().has("computes");
    text.line("Call call;");
    text.line(
        "call_begin(&call, env, &%s_library, FN_%s, \"%s\");"
            .formatted(unit.id(), form.symbol().id(), form.javaName()));
    if (computes) {
      text.line("Operands operands;");
      text.line(
          "operands_begin(&operands, &call, %s);"
              .formatted(form.attributes().getOr("descriptors", "0")));
    }
    if (form.attributes().has("outputsOnFailure")) {
      text.line("call.outputs_on_failure = true;");
    }
    form.bindings().stream()
        .filter(binding -> binding.stage != Stage.LATE)
        .sorted(Comparator.comparing(binding -> binding.stage))
        .forEach(binding -> text.lines(binding.setup));
    invocation(computes ? "compute_ready(&operands)" : "call_ready(&call)", form, text);
    text.line(computes ? "return compute_end(&operands);" : "return call_end(&call);");
  }

  private static void invocation(String ready, Form form, Text text) {
    List<String> before = new ArrayList<>();
    List<String> results = new ArrayList<>();
    for (Binding binding : form.bindings()) {
      before.addAll(binding.stage == Stage.LATE ? binding.setup : List.of());
      before.addAll(binding.checks);
      results.addAll(binding.results);
    }
    before.addAll(statements(form, "before"));
    String direct =
        "SYMBOL(%s)(%s)".formatted(form.symbol().id(), Text.join(form.bindings(), b -> b.argument));
    if (form.attributes().has("quick")) {
      direct = "tried != QUICK_DECLINED ? (int)tried : (int)" + direct;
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
