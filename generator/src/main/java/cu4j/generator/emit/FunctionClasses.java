package cu4j.generator.emit;

import cu4j.generator.model.Binding;
import cu4j.generator.model.Binding.JavaParameter;
import cu4j.generator.model.Binding.NativeArgument;
import cu4j.generator.model.Form;
import cu4j.generator.model.Library;
import cu4j.generator.rules.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes each library's public class, and the inner class under it that returns codes. */
public final class FunctionClasses {
  private FunctionClasses() {}

  public static void write(Unit unit) throws IOException {
    Library library = unit.library();
    Map<String, List<Form>> classes = new TreeMap<>();
    for (Form form : unit.boundForms()) {
      String name = form.attributes().getOr("in", library.facade());
      classes.computeIfAbsent(name, n -> new ArrayList<>()).add(form);
    }
    for (var each : classes.entrySet()) {
      String name = each.getKey();
      unit.javaClass(
          library.packageName(),
          name,
          name.equals(library.facade())
              ? facade(unit, each.getValue(), classes.size() > 1)
              : part(library, name, each.getValue()));
    }
    unit.javaClass(library.innerPackage(), library.inner(), inner(unit));
  }

  private static String facade(Unit unit, List<Form> forms, boolean hasParts) throws IOException {
    Library library = unit.library();
    Text text = new Text();
    text.line("/**");
    text.line(
        " * The functions of {@code " + library.attributes().get("headers") + "}. Each gives a");
    text.line(
        " * {@link "
            + library.resultType()
            + "}; see {@link #setExceptionsEnabled} for when it throws instead.");
    text.line(" */");
    text.open("public class " + library.facade());
    text.lines(
        List.of(
            (hasParts ? "" : "private ") + "static final ErrorMode ERRORS = new ErrorMode();", ""));
    text.lines(unit.members(library.facade()));
    switches(library.facade(), "ERRORS", text);
    unit.extensions().forEach(extension -> extension.addToFacade(unit, text));
    methods(library, forms, "ERRORS", text);
    text.close();
    return text.toString();
  }

  /** A further public class, which obeys the facade's switch. */
  private static String part(Library library, String name, List<Form> forms) {
    Text text = new Text();
    text.line("/**");
    text.line(
        " * Some functions of "
            + library.title()
            + ". Each gives a {@link "
            + library.resultType()
            + "}; see");
    text.line(
        " * {@link " + library.facade() + "#setExceptionsEnabled} for when it throws instead.");
    text.line(" */");
    text.open("public class " + name);
    text.line("private " + name + "() {}");
    methods(library, forms, library.facade() + ".ERRORS", text);
    text.close();
    return text.toString();
  }

  private static void methods(Library library, List<Form> forms, String errorMode, Text text) {
    for (Form form : forms) {
      if (!form.attributes().has("internal")) {
        text.line("");
        javadoc(library, form, text);
        text.open(declaration(form));
        text.line(
            "return %s.check(\"%s\", %s.%2$s(%s));"
                .formatted(errorMode, form.javaName(), library.inner(), arguments(form)));
        text.close();
      }
    }
  }

  /** Adds what every public class of functions has. */
  public static void switches(String facade, String errorMode, Text text) {
    text.lines(
        """

        private %s() {}

        /**
         * Chooses JCuda's exact behaviour: with true every error throws a {@link jcuda.CudaException}
         * whose message is the error's name, and with false every error is returned. Until this is
         * called, errors throw with an explanation, except a query's "not ready".
         */
        public static void setExceptionsEnabled(boolean enabled) {
          %s.setEnabled(enabled);
        }

        /** From {@link LogLevel#LOG_TRACE} up, logs each call through {@link System.Logger}. */
        public static void setLogLevel(LogLevel logLevel) {
          Trace.setLevel(logLevel);
        }
        """
            .formatted(facade, errorMode)
            .lines()
            .toList());
  }

  private static void javadoc(Library library, Form form, Text text) {
    Form.Symbol symbol = form.symbol();
    String page = library.attributes().get("reference");
    if (page.endsWith("/")) {
      page += "group__" + form.group().replace("_", "__") + ".html";
    }
    text.line("/**");
    text.line(
        " * {@code %s %s(%s)}."
            .formatted(library.resultType(), symbol.name(), symbol.parameterList()));
    if (symbol.version() > 0) {
      text.line(
          " * In this form since CUDA %d.%d."
              .formatted(symbol.version() / 1000, symbol.version() % 1000 / 10));
    }
    text.line(" *");
    for (Binding binding : form.bindings()) {
      if (!binding.note.isEmpty()) {
        text.line(" * @param " + binding.parameter.name() + " " + binding.note);
      }
    }
    text.line(" * @see <a href=\"" + page + "\">NVIDIA's reference</a>");
    text.line(" */");
  }

  private static String declaration(Form form) {
    return "public static int %s(%s)"
        .formatted(
            form.javaName(), Text.join(form.javaParameters(), p -> p.type() + " " + p.name()));
  }

  private static String arguments(Form form) {
    return Text.join(form.javaParameters(), JavaParameter::name);
  }

  private static String inner(Unit unit) throws IOException {
    Library library = unit.library();
    Text text = new Text();
    text.line(
        "/** The functions of "
            + library.facade()
            + ", returning codes whatever its switch says. */");
    text.open("public final class " + library.inner());
    text.line("/** The name by which CudaLibraries knows it. */");
    text.lines(List.of("public static final String LIBRARY = \"" + library.id() + "\";", ""));
    text.open("static");
    String upcalls = library.attributes().get("upcalls");
    text.line(
        "CudaLibraries.bind(LIBRARY, %s.class, %s);"
            .formatted(library.inner(), upcalls.isEmpty() ? "null" : upcalls + ".class"));
    for (String code : library.attributes().list("pending")) {
      text.line("Failures.expectPolling(%s.%s, \"%2$s\");".formatted(library.resultType(), code));
    }
    text.close();
    text.line("");
    text.line("private " + library.inner() + "() {}");
    text.lines(unit.members(library.inner()));
    for (Family family : Family.of(unit, unit.boundForms())) {
      Form form = family.first();
      for (Form member : family.members()) {
        text.line("");
        wrapper(library, family, member, text);
      }
      text.line("");
      String parameters =
          (family.isShared() ? "int member" + comma(form) : "") + declared(form.nativeArguments());
      if (form.quickOutput().isPresent()) {
        text.line(
            "private static native long %s(%s);"
                .formatted(form.quickName(), declared(form.quickArguments())));
        text.line("");
        parameters += ", long tried";
      }
      text.line("private static native int %s(%s);".formatted(form.nativeName(), parameters));
    }
    text.close();
    return text.toString();
  }

  private static String declared(List<NativeArgument> arguments) {
    return Text.join(
        arguments,
        a -> (a.type().equals("Object") ? "@Nullable " : "") + a.type() + " " + a.name());
  }

  private static String comma(Form form) {
    return form.nativeArguments().isEmpty() ? "" : ", ";
  }

  private static void wrapper(Library library, Family family, Form form, Text text) {
    Words attributes = form.attributes();
    String function = "\"" + form.javaName() + "\"";
    text.open(declaration(form));
    form.rule().each("first").forEach(statement -> text.line(statement + ";"));
    for (Binding binding : form.bindings()) {
      if (binding.checksNull) {
        text.line(
            "Failures.requireArgument(%s, %s, \"%1$s\");"
                .formatted(binding.parameter.name(), function));
      }
    }
    if (attributes.has("startsContext")) {
      text.line("String problem = LibraryContext.problem(\"" + library.title() + "\");");
      text.line(
          "if (problem != null) return Failures.hold(new Failures.Failure(%s, \"\", %s.%s, \"%3$s\", problem));"
              .formatted(function, library.resultType(), library.refusal("missing")));
    }
    text.line("long began = Trace.begin();");
    String values =
        (family.isShared() ? family.members().indexOf(form) + comma(form) : "")
            + Text.join(form.nativeArguments(), NativeArgument::value);
    String entry = "%s(%s)".formatted(family.first().nativeName(), values);
    if (form.quickOutput().isPresent()) {
      text.line(
          "long tried = %s(%s);"
              .formatted(
                  form.quickName(), Text.join(form.quickArguments(), NativeArgument::value)));
      entry =
          "QuickOutputs.store(%s, tried) ? 0 : %s(%s, tried)"
              .formatted(form.quickOutput().get(), form.nativeName(), values);
    }
    String call = "outcome = " + entry + ";";
    List<String> adapter = form.adapter();
    if (adapter.isEmpty()) {
      text.line("int " + call);
    } else {
      text.line("int outcome;");
      text.line(attributes.get("adapter").replace("FUNCTION", function) + ";");
      text.open("try");
      text.line(call);
      if (attributes.has("finish")) {
        text.line(attributes.get("finish") + ";");
      }
      text.reopen("finally");
      text.line(adapter.get(1) + ".release();");
      text.close();
    }
    form.rule()
        .each("then")
        .forEach(statement -> text.line("if (outcome == 0) " + statement + ";"));
    form.rule().each("always").forEach(statement -> text.line(statement + ";"));
    for (Binding binding : form.bindings()) {
      if (binding.acquires) {
        text.line(
            "if (Leaks.TRACKED && outcome == 0) Leaks.note(%s, %s);"
                .formatted(function, binding.parameter.name()));
      }
    }
    text.line(
        "if (began != 0) TracedCall.end(began, %s, outcome, new Object[] {%s});"
            .formatted(function, arguments(form)));
    text.line("return outcome;");
    text.close();
  }
}
