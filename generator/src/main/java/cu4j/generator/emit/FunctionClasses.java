package cu4j.generator.emit;

import cu4j.generator.model.Api;
import cu4j.generator.model.Binding;
import cu4j.generator.model.Binding.JavaParameter;
import cu4j.generator.model.Form;
import cu4j.generator.model.Library;
import cu4j.generator.rules.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes each library's public class, and the inner class under it that returns codes. */
public final class FunctionClasses {
  private FunctionClasses() {}

  public static void write(Api api, Path rulesFolder, Output output) throws IOException {
    for (Library library : api.libraries()) {
      List<Form> forms =
          library.forms().stream().filter(form -> !form.attributes().has("handwritten")).toList();
      List<String> members = Files.readAllLines(rulesFolder.resolve(library.facade() + ".members"));
      output.javaClass(
          library.packageName(), library.facade(), facade(api, library, forms, members));
      Path innerMembers = rulesFolder.resolve(library.inner() + ".members");
      List<String> more = Files.exists(innerMembers) ? Files.readAllLines(innerMembers) : List.of();
      output.javaClass("cu4j.internal", library.inner(), inner(library, forms, more));
    }
  }

  private static String facade(Api api, Library library, List<Form> forms, List<String> members) {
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
    if (library.id().equals("DRIVER")) {
      Constants.macros(api, text);
    }
    text.lines(members);
    switches(library.facade(), library.errorMode(), text);
    if (library.id().equals("CUBLAS")) {
      BlasCopies.write(/* legacy= */ false, text);
    }
    for (Form form : forms) {
      if (!form.attributes().has("internal")) {
        text.line("");
        javadoc(library, form, text);
        text.open(declaration(form));
        text.line(
            "return ErrorMode.%s.check(\"%s\", %s.%2$s(%s));"
                .formatted(library.errorMode(), form.javaName(), library.inner(), arguments(form)));
        text.close();
      }
    }
    text.close();
    return text.toString();
  }

  /** Adds what every public class of functions has. */
  static void switches(String facade, String errorMode, Text text) {
    text.lines(
        """

        private %s() {}

        /**
         * Chooses JCuda's exact behaviour: with true every error throws a {@link jcuda.CudaException}
         * whose message is the error's name, and with false every error is returned. Until this is
         * called, errors throw with an explanation, except a query's "not ready".
         */
        public static void setExceptionsEnabled(boolean enabled) {
          ErrorMode.%s.setEnabled(enabled);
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

  private static String inner(Library library, List<Form> forms, List<String> members) {
    Text text = new Text();
    text.line(
        "/** The functions of "
            + library.facade()
            + ", returning codes whatever its switch says. */");
    text.open("public final class " + library.inner());
    text.open("static");
    text.line("Startup.bind(%s.class, CudaLibrary.%s);".formatted(library.inner(), library.id()));
    text.close();
    text.line("");
    text.line("private " + library.inner() + "() {}");
    text.lines(members);
    for (Form form : forms) {
      text.line("");
      wrapper(form, text);
      text.line("");
      text.line(
          "private static native int %s(%s);"
              .formatted(
                  form.nativeName(),
                  Text.join(
                      form.nativeArguments(),
                      a ->
                          (a.type().equals("Object") ? "@Nullable " : "")
                              + a.type()
                              + " "
                              + a.name())));
    }
    text.close();
    return text.toString();
  }

  private static void wrapper(Form form, Text text) {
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
    text.line("long began = Trace.begin();");
    if (attributes.has("shortcut")) {
      text.line("if (began == 0 && " + attributes.get("shortcut") + ") return 0;");
    }
    String call =
        "outcome = %s(%s);"
            .formatted(form.nativeName(), Text.join(form.nativeArguments(), a -> a.value()));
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
        "if (began != 0) Trace.end(began, %s, outcome, new Object[] {%s});"
            .formatted(function, arguments(form)));
    text.line("return outcome;");
    text.close();
  }
}
