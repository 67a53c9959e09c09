package cu4j.generator.runtime;

import cu4j.generator.emit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Gives the runtime's classes their packages, imports and hand-written members. */
record Sources(Path rules, Output output) {
  private static final List<String> IMPORTS =
      List.of(
          "cu4j.internal.Driver",
          "cu4j.internal.ErrorMode",
          "cu4j.internal.Handles",
          "cu4j.internal.NativeLibrary",
          "cu4j.internal.StructText",
          "java.nio.charset.StandardCharsets",
          "java.util.Arrays",
          "java.util.function.IntUnaryOperator",
          "jcuda.JCudaVersion",
          "jcuda.LogLevel",
          "jcuda.NativePointerObject",
          "jcuda.Pointer",
          "org.jspecify.annotations.Nullable");

  void api(String name, String body) {
    write("jcuda.runtime", name, body);
  }

  void internal(String name, String body) {
    write("cu4j.internal.runtime", name, body);
  }

  List<String> members(String name) throws IOException {
    Path file = rules.resolve(name + ".members");
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  private void write(String packageName, String name, String body) {
    String code = body.replaceAll("(?s)/\\*.*?\\*/|\"[^\"]*\"", "");
    Set<String> imports = new TreeSet<>();
    IMPORTS.stream()
        .filter(type -> uses(code, type.substring(type.lastIndexOf('.') + 1)))
        .forEach(imports::add);
    if (uses(code, "CU[a-z]\\w+")) {
      imports.add("jcuda.driver.*");
    }
    if (name.equals("JCuda")) {
      imports.addAll(
          List.of("cu4j.internal.runtime.*", "static cu4j.internal.runtime.Arguments.*"));
    }
    StringBuilder text = new StringBuilder("package " + packageName + ";\n\n");
    imports.forEach(type -> text.append("import ").append(type).append(";\n"));
    text.append(imports.isEmpty() ? "" : "\n").append(body);
    output.source("java/generated/" + packageName.replace('.', '/') + "/" + name + ".java", text);
  }

  private static boolean uses(String code, String name) {
    return Pattern.compile("\\b" + name + "\\b").matcher(code).find();
  }
}
