package cu4j.generator.model;

import cu4j.generator.header.CType;
import cu4j.generator.header.Header.Parameter;
import cu4j.generator.model.Binding.JavaParameter;
import cu4j.generator.model.Binding.NativeArgument;
import cu4j.generator.model.Binding.Stage;
import cu4j.generator.rules.Rule;
import cu4j.generator.rules.RuleException;
import cu4j.generator.rules.Words;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds what only cuBLAS has: scalars on either side, operands with a shape, and its streams. */
final class BlasBinder {
  private static final String[] SHAPES = {
    "vector", "matrix", "operand", "band", "packed", "entries"
  };
  private static final String[] SCALARS = {"factor", "scalar", "result", "status"};

  private final String function;
  private final List<String> siblings;
  private final String name;
  private final CType cType;
  private final Words words;
  private final Binding binding;

  BlasBinder(Rule rule, String function, List<String> siblings, Parameter parameter) {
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
    if (cType.base().equals("cudaStream_t")) {
      stream();
    } else if (!shape.isEmpty()) {
      words.allowOnly(Set.of(shape, "nullable"), function + ", " + name);
      operand(shape);
    } else if (!role.isEmpty()) {
      words.allowOnly(Set.of(role, "bytes"), function + ", " + name);
      scalar(role);
    } else {
      return null;
    }
    return binding;
  }

  private void stream() {
    binding.stage = Stage.HANDLE;
    if (cType.pointers() == 0) {
      binding.javaParameters.add(new JavaParameter("@Nullable cudaStream_t", name));
      addressAndRecord("Handles.address(" + name + ")");
      convert("(cudaStream_t)call_use(&call, \"%s\", KIND_CUstream, j_%1$s, %1$s_record, true)");
      return;
    }
    object("cudaStream_t");
    binding.setup.add("cudaStream_t " + name + " = NULL;");
    binding.setup.add("call_require(&call, \"%s\", j_%1$s);".formatted(name));
    binding.argument = "&" + name;
    binding.results.add(
        "handle_give(&call, j_%s, CALL_ALIASES,".formatted(name)
            + " (HandleInfo){.kind = KIND_CUstream, .address = (uint64_t)%s});".formatted(name));
    binding.note = "set, and owns nothing";
  }

  private void operand(String shape) {
    boolean nullable = words.has("nullable");
    binding.checksNull = !nullable;
    binding.javaParameters.add(new JavaParameter(Binder.annotated("Pointer", nullable), name));
    addressAndRecord("Operands.address(%s, \"%s\", \"%1$s\")".formatted(name, function));
    List<String> sizes = words.list(shape);
    boolean hasColumns = Set.of("matrix", "operand", "band").contains(shape);
    String context = hasColumns ? "&blas, \"" + sizes.get(sizes.size() - 1) + "\", " : "";
    String elements = "blas_%s(%s%s)".formatted(shape, context, String.join(", ", sizes));
    if (siblings.contains("stride" + name)) {
      elements = "blas_strided(%s, stride%s, batchCount)".formatted(elements, name);
    }
    String access = nullable ? "BLAS_OPTIONAL" : isWritten() ? "BLAS_WRITTEN" : "BLAS_READ";
    convert(
        "blas_device(&blas, \"%s\", j_%1$s, %1$s_record, "
            + String.join(", ", elements, elementSize(), access)
            + ")");
    binding.note =
        (cType.pointers() == 2 ? "a table of addresses in device memory" : "device memory")
            + (nullable ? "; may be null" : "");
  }

  private void scalar(String role) {
    // JCuda gives the 64-bit index an array, where every other result has a Pointer.
    if (cType.base().equals("int64_t")) {
      object("long[]");
      convert("blas_index(&blas, \"%s\", j_%1$s)");
      binding.note = "written; needs the host pointer mode";
      return;
    }
    binding.checksNull = true;
    binding.javaParameters.add(new JavaParameter("Pointer", name));
    String parts = Binder.pointerParts(name, binding);
    String size = words.has("bytes") ? words.get("bytes") : elementSize();
    String bytes = words.get(role).isEmpty() ? size : words.get(role) + " * " + size;
    String access = isWritten() ? "ARGUMENT_IN | ARGUMENT_OUT" : "ARGUMENT_IN";
    String converter = role.equals("result") ? "scalar" : role;
    convert(
        "blas_%s(&blas, (BlasPointer){\"%%s\", %s}, %s, %s)"
            .formatted(converter, parts, bytes, access));
    binding.note =
        role.equals("status") ? "host memory" : "host or device memory, as the pointer mode says";
  }

  private boolean isWritten() {
    return !cType.spelling().startsWith("const ");
  }

  /** An untyped pointer's type is in the parameter that is named after it. */
  private String elementSize() {
    if (cType.pointers() == 2) {
      return "sizeof(void *)";
    } else if (!cType.base().equals("void")) {
      return "sizeof(" + cType.base() + ")";
    }
    return Stream.of(name + "Type", name + "type")
        .filter(siblings::contains)
        .map(type -> "blas_type_size(" + type + ")")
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
