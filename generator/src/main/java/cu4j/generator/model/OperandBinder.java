package cu4j.generator.model;

import cu4j.generator.header.CType;
import cu4j.generator.header.Header.Parameter;
import cu4j.generator.model.Binding.JavaParameter;
import cu4j.generator.model.Binding.NativeArgument;
import cu4j.generator.rules.Rule;
import cu4j.generator.rules.RuleException;
import cu4j.generator.rules.Words;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds the pointers of a library that computes: operands with a shape, and scalars. */
final class OperandBinder {
  private static final String[] SHAPES = {
    "vector", "matrix", "operand", "band", "packed", "entries", "array", "offsets"
  };
  private static final String[] SCALARS = {"factor", "scalar", "result", "status", "index"};

  private final Words library;
  private final String function;
  private final List<String> siblings;
  private final String name;
  private final CType cType;
  private final Words words;
  private final Binding binding;

  OperandBinder(
      Words library, Rule rule, String function, List<String> siblings, Parameter parameter) {
    this.library = library;
    this.function = function;
    this.siblings = siblings;
    this.name = parameter.name();
    this.cType = parameter.type();
    this.words = rule.member(name);
    this.binding = new Binding(parameter, words);
  }

  /** Null for a parameter that is not one of these. */
  @Nullable Binding bind() {
    String shape = words.first(SHAPES);
    String role = words.first(SCALARS);
    String unshaped = words.first("device", "retained", "sized", "asked");
    if (words.has("sided")) {
      words.allowOnly(Set.of("sided", "bytes"), function + ", " + name);
      sided();
    } else if (!shape.isEmpty()) {
      words.allowOnly(Set.of(shape, "nullable", "bytes"), function + ", " + name);
      operand(shape);
    } else if (!role.isEmpty()) {
      words.allowOnly(Set.of(role, "bytes", "nullable"), function + ", " + name);
      scalar(role);
    } else if (!unshaped.isEmpty()) {
      words.allowOnly(Set.of(unshaped, "nullable"), function + ", " + name);
      unshaped(unshaped);
    } else if (words.has("hosted")) {
      words.allowOnly(Set.of("hosted", "bytes", "nullable", "late"), function + ", " + name);
      hosted();
    } else {
      return null;
    }
    return binding;
  }

  private void operand(String shape) {
    boolean nullable = words.has("nullable");
    binding.checksNull = !nullable;
    binding.javaParameters.add(new JavaParameter(Binder.annotated("Pointer", nullable), name));
    addressAndRecord("Pointers.deviceAddress(%s, \"%s\", \"%1$s\")".formatted(name, function));
    List<String> sizes = words.list(shape);
    boolean hasColumns = Set.of("matrix", "operand", "band").contains(shape);
    String context = hasColumns ? "&operands, \"" + sizes.get(sizes.size() - 1) + "\", " : "";
    String elements = "shape_%s(%s%s)".formatted(shape, context, String.join(", ", sizes));
    if (siblings.contains("stride" + name) && siblings.contains(library.get("batch"))) {
      elements = "shape_strided(%s, stride%s, %s)".formatted(elements, name, library.get("batch"));
    }
    String access =
        nullable ? "OPERAND_OPTIONAL" : isWritten() ? "OPERAND_WRITTEN" : "OPERAND_READ";
    convert(
        "operand_on_device(&operands, \"%s\", j_%1$s, %1$s_record, "
            + String.join(", ", elements, elementSize(), access)
            + ")");
    binding.note =
        (cType.pointers() == 2 ? "a table of addresses in device memory" : "device memory")
            + (nullable ? "; may be null" : "");
  }

  private void unshaped(String word) {
    boolean nullable = words.has("nullable") || !word.equals("sized");
    binding.checksNull = !nullable;
    binding.javaParameters.add(new JavaParameter(Binder.annotated("Pointer", nullable), name));
    addressAndRecord("Pointers.deviceAddress(%s, \"%s\", \"%1$s\")".formatted(name, function));
    String converter = word.equals("retained") ? "retained" : "unsized";
    convert("operand_" + converter + "(&operands, \"%s\", j_%1$s, %1$s_record)");
    if (!word.equals("asked") && !words.get(word).isEmpty()) {
      binding.checkSize(words.get(word));
    }
    binding.note =
        "device memory"
            + (word.equals("retained") ? ", which the library goes on using" : "")
            + (words.has("nullable") ? "; may be null" : "");
  }

  private void hosted() {
    binding.stage = words.has("late") ? Binding.Stage.LATE : Binding.Stage.COUNTED;
    String bytes =
        words.get("hosted").isEmpty()
            ? elementSize()
            : "call_product(shape_array(%s), %s)".formatted(words.get("hosted"), elementSize());
    convert("scalar_on_host(&operands, %s, %s, %s)".formatted(parts(), bytes, access()));
    binding.note = "host memory" + (words.has("nullable") ? "; may be null" : "");
  }

  private String access() {
    return (isWritten() ? "ARGUMENT_IN | ARGUMENT_OUT" : "ARGUMENT_IN")
        + (words.has("nullable") ? " | ARGUMENT_NULLABLE" : "");
  }

  private void scalar(String role) {
    if (role.equals("index")) {
      object("long[]");
      convert("scalar_index(&operands, \"%s\", j_%1$s)");
      binding.note = "written; needs the host pointer mode";
      return;
    }
    String size = elementSize();
    String bytes = words.get(role).isEmpty() ? size : words.get(role) + " * " + size;
    String converter =
        switch (role) {
          case "factor" -> "factor";
          case "status" -> "on_host";
          default -> "by_mode";
        };
    convert("scalar_%s(&operands, %s, %s, %s)".formatted(converter, parts(), bytes, access()));
    binding.note =
        role.equals("status") ? "host memory" : "host or device memory, as the pointer mode says";
  }

  private void sided() {
    convert(
        "operand_on_handles_side(&operands, %s, %s, %s)"
            .formatted(parts(), words.get("sided"), elementSize()));
    binding.note =
        "written, {@code %s} elements; on the side that the handle was made for"
            .formatted(words.get("sided"));
  }

  private String parts() {
    boolean nullable = words.has("nullable");
    binding.checksNull = !nullable;
    binding.javaParameters.add(new JavaParameter(Binder.annotated("Pointer", nullable), name));
    return "&(PointerParts){\"%s\", %s}"
        .formatted(name, Binder.pointerParts(name, binding, nullable, !isWritten()));
  }

  private boolean isWritten() {
    return !cType.spelling().startsWith("const ");
  }

  /** An untyped pointer's type is in the parameter that is named after it. */
  private String elementSize() {
    if (words.has("bytes")) {
      return words.get("bytes");
    } else if (cType.pointers() == 2) {
      return "sizeof(void *)";
    } else if (!cType.base().equals("void")) {
      return "sizeof(" + cType.base() + ")";
    }
    return siblings.stream()
        .filter(sibling -> sibling.matches("(?i)" + name + "Type|dataType" + name))
        .map(type -> "data_type_size(" + type + ")")
        .findFirst()
        .orElseThrow(() -> new RuleException(function + ": no rule gives the size of " + name));
  }

  private void addressAndRecord(String address) {
    binding.nativeArguments.add(new NativeArgument("long", "j_" + name, address));
    binding.nativeArguments.add(
        new NativeArgument("long", name + "_record", "Handles.record(" + name + ")"));
  }

  private void object(String type) {
    binding.javaParameters.add(new JavaParameter(type, name));
    binding.nativeArguments.add(new NativeArgument("Object", "j_" + name, name));
  }

  /** The expression has the parameter's name as its one format argument. */
  private void convert(String expression) {
    binding.setup.add(cType.declare(name) + " = " + expression.formatted(name) + ";");
  }
}
