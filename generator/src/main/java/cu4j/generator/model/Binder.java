package cu4j.generator.model;

import cu4j.generator.header.CType;
import cu4j.generator.header.Header.Parameter;
import cu4j.generator.model.Binding.JavaParameter;
import cu4j.generator.model.Binding.NativeArgument;
import cu4j.generator.model.Binding.Stage;
import cu4j.generator.model.Types.Sort;
import cu4j.generator.rules.Rule;
import cu4j.generator.rules.RuleException;
import cu4j.generator.rules.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Makes one parameter's binding from its type and its words. */
final class Binder {
  private static final Set<String> WORDS =
      Set.of(
          ("in out inout fills reports nullable optional late tagged string strings text list"
                  + " address kept host elements callback as java value creates finds retains"
                  + " adopts size flags detail count destroys releases range unchecked asks")
              .split(" ", -1));
  private static final Set<String> PRIMITIVES =
      Set.of("byte", "short", "int", "long", "float", "double");

  private final Types types;
  private final Rule rule;
  private final String label;
  private final String function;
  private final String name;
  private final CType cType;
  private final Words words;
  private final Binding binding;

  Binder(Types types, Rule rule, String function, String label, Parameter parameter) {
    this.types = types;
    this.rule = rule;
    this.label = label;
    this.function = function;
    this.name = parameter.name();
    this.cType = parameter.type();
    this.words = rule.member(name);
    this.binding = new Binding(parameter, words);
  }

  Binding bind() {
    words.allowOnly(WORDS, function + ", " + name);
    if (words.has("value")) {
      computed();
    } else {
      typed(types.of(cType));
    }
    if (words.has("late")) {
      binding.stage = Stage.LATE;
    }
    return binding;
  }

  private void typed(Types.Type type) {
    String callbackName = callbackThatCarriesThis();
    if (words.has("callback")) {
      callback(type);
    } else if (!callbackName.isEmpty()) {
      object("Object", true);
      binding.stage = Stage.COMPUTED;
      convert("keep_callback(&call, \"%s\", j_%s, j_%s)", callbackName, callbackName, name);
    } else if (cType.pointers() == 0 && type.sort() != Sort.CALLBACK) {
      byValue(type);
    } else if (words.has("destroys") && type.sort() == Sort.HANDLE) {
      handleIn(type.name(), cType.pointee());
      binding.argument = "&" + name;
    } else {
      pointer(type);
    }
  }

  private void byValue(Types.Type type) {
    if (type.sort() == Sort.HANDLE) {
      handleIn(type.name(), cType);
    } else if (type.sort() == Sort.STRUCT) {
      object(type.name(), false);
      binding.setup.add(
          "%s *%s = struct_argument(%s, &STRUCT_%1$s, ARGUMENT_IN, NO_TAG);"
              .formatted(type.name(), name, source()));
      binding.argument = "*" + name;
    } else {
      binding.stage = Stage.SCALAR;
      primitive(words.getOr("as", type.name()));
      convert("(%s)j_%s", cType.spelling(), name);
    }
  }

  private void pointer(Types.Type type) {
    String direction = words.first("in", "out", "inout", "fills");
    String count = words.get(direction);
    boolean givesHandle = !giving().isEmpty() || direction.equals("out");
    if (words.has("string") || words.has("strings") || words.has("text")) {
      text();
    } else if (words.has("address")) {
      address();
    } else if (words.has("host") || words.has("elements")) {
      hostParts();
    } else if (words.has("kept")) {
      object("Pointer", false);
      counted("host_kept(%s, %s)", source(), size(words.get("kept")));
      binding.note = "native memory or a direct buffer, which CUDA keeps";
    } else if (words.has("list")) {
      driversList(type);
    } else if (givesHandle && count.isEmpty() && type.sort() == Sort.HANDLE) {
      handleOut(types.handleClass(type.name()), type.name());
    } else if (givesHandle && count.isEmpty() && cType.pointers() == 2) {
      handleOut("Pointer", Types.MEMORY);
    } else if (direction.isEmpty() || (count.isEmpty() && type.sort() == Sort.VOID)) {
      throw new RuleException(
          "%s: no rule says what the pointer '%s' is".formatted(function, cType.declare(name)));
    } else {
      data(type, direction, count);
    }
  }

  private void data(Types.Type type, String direction, String count) {
    boolean many = !count.isEmpty();
    boolean mayBeNull = nullable() || many;
    String access = access(direction, type);
    String amount = size(many ? count : "1");
    switch (type.sort()) {
      case VOID -> {
        object("Pointer", nullable());
        convert("host_argument(%s, %s, %s)", source(), amount, access);
      }
      case PRIMITIVE -> {
        object(type.name() + "[]", mayBeNull);
        convert("array_argument(%s, %s, %s, %s)", source(), type.element(), amount, access);
      }
      case HANDLE -> {
        object(type.name() + "[]", mayBeNull);
        convert(
            "handles_argument(%s, KIND_%s, %s, %s, %s)",
            source(), type.name(), amount, access, owner("finds"));
      }
      case STRUCT -> {
        object(type.name() + (many ? "[]" : ""), mayBeNull);
        String tag = words.has("tagged") ? size(words.get("tagged")) : "NO_TAG";
        if (many) {
          convert(
              "structs_argument(%s, &STRUCT_%s, %s, %s)", source(), type.name(), amount, access);
        } else {
          convert("struct_argument(%s, &STRUCT_%s, %s, %s)", source(), type.name(), access, tag);
        }
        useSubclass(many);
      }
      case CALLBACK -> throw new RuleException(function + ": " + name + " needs 'callback'");
    }
    binding.stage = many ? Stage.COUNTED : Stage.SINGLE;
    String unit = type.sort() == Sort.VOID ? " bytes" : " elements";
    binding.note =
        switch (direction) {
              case "in" -> "read";
              case "inout" -> "read and written";
              default -> "written";
            }
            + (count.matches("\\*?\\w+") ? ", {@code " + javaCount(count) + "}" + unit : "")
            + (nullable() ? "; may be null" : "");
  }

  private static String javaCount(String count) {
    return count.startsWith("*") ? count.substring(1) + "[0]" : count;
  }

  /** A struct spelt by an alias that has a class of its own keeps that class, as in JCuda. */
  private void useSubclass(boolean many) {
    if (!many && types.isSubclass(cType.base())) {
      binding.javaParameters.set(0, new JavaParameter(cType.base(), name));
    }
  }

  private String access(String direction, Types.Type type) {
    // An output is read first where the library may leave part of it unwritten.
    boolean partial = type.sort() == Sort.VOID || type.sort() == Sort.PRIMITIVE;
    boolean many = !words.get(direction).isEmpty();
    List<String> flags = new ArrayList<>();
    if (direction.startsWith("in") || (direction.equals("out") && partial && many)) {
      flags.add("IN");
    }
    if (!direction.equals("in")) {
      flags.add("OUT");
    }
    List.of("reports", "nullable", "optional").stream()
        .filter(words::has)
        .forEach(word -> flags.add(word.toUpperCase(Locale.ROOT)));
    return "ARGUMENT_" + String.join(" | ARGUMENT_", flags);
  }

  private void handleIn(String handle, CType declared) {
    Words kind = types.handle(handle);
    boolean mayBeNull = nullable() || kind.has("nullable");
    binding.stage = Stage.HANDLE;
    binding.checksNull = !mayBeNull;
    binding.javaParameters.add(
        new JavaParameter(annotated(types.handleClass(handle), mayBeNull), name));
    String reader = kind.has("memory") ? "Pointers" : "Handles";
    binding.nativeArguments.add(
        new NativeArgument("long", "j_" + name, reader + ".address(" + name + ")"));
    if (kind.has("untracked") || words.has("unchecked")) {
      binding.setup.add("%s = (%s)j_%s;".formatted(declared.declare(name), handle, name));
    } else {
      use(handle, declared, mayBeNull);
    }
  }

  private void address() {
    binding.stage = Stage.HANDLE;
    binding.checksNull = !nullable();
    binding.javaParameters.add(new JavaParameter(annotated("Pointer", nullable()), name));
    String value = "Pointers.nativeAddress(%s, \"%s\", \"%1$s\")".formatted(name, function);
    binding.nativeArguments.add(new NativeArgument("long", "j_" + name, value));
    use(Types.MEMORY, cType, true);
    if (!nullable()) {
      binding.setup.add("call_covers(&call, 1);");
    }
    binding.note = "an address, not a Java array";
  }

  private void use(String handle, CType declared, boolean mayBeNull) {
    binding.nativeArguments.add(
        new NativeArgument("long", name + "_record", "Handles.record(" + name + ")"));
    binding.setup.add(
        "%s = (%s)call_use(&call, \"%s\", KIND_%s, j_%3$s, %3$s_record, %s);"
            .formatted(declared.declare(name), declared.spelling(), name, handle, mayBeNull));
    if (words.has("range")) {
      binding.setup.add("call_covers(&call, " + words.get("range") + ");");
      binding.stage = Stage.COMPUTED;
    } else if (words.has("destroys")) {
      binding.setup.add("call_destroys(&call, RELEASE_ALL);");
      binding.note = "destroyed; any later use fails";
    } else if (words.has("releases")) {
      binding.setup.add("call_destroys(&call, " + words.get("releases") + ");");
      binding.note = "released; any use after the last release fails";
    }
  }

  private String giving() {
    return words.first("creates", "finds", "retains", "adopts");
  }

  private void handleOut(String javaType, String handle) {
    object(javaType, nullable());
    String giving = giving();
    binding.setup.add(cType.pointee().declare(name) + " = 0;");
    if (!nullable()) {
      binding.setup.add("call_require(%s);".formatted(source()));
    }
    binding.argument = words.has("nullable") ? "j_%s ? &%1$s : NULL".formatted(name) : "&" + name;
    StringBuilder info =
        new StringBuilder(".kind = KIND_%s, .address = (uint64_t)%s".formatted(handle, name));
    if (!owner(giving).equals("NO_HANDLE")) {
      info.append(", .owner = ").append(owner(giving));
    }
    if (words.list(giving).contains("context")) {
      info.append(", .context = context_owner(&call)");
    }
    for (String field : List.of("size", "flags", "detail", "count")) {
      if (words.has(field)) {
        info.append(", .").append(field).append(" = ").append(words.get(field));
      }
    }
    String how = giving.isEmpty() ? "ALIASES" : giving.toUpperCase(Locale.ROOT);
    binding.results.add(
        "handle_give(&call, j_%s, CALL_%s, (HandleInfo){%s});".formatted(name, how, info));
    boolean owns = !giving.isEmpty() && !giving.equals("finds");
    binding.givesHandle = true;
    binding.acquires = owns && !types.handle(handle).has("unreported");
    binding.note = owns ? "set, and owns the result" : "set, and owns nothing";
  }

  private String owner(String word) {
    return words.list(word).stream()
        .filter(owner -> !owner.equals("context"))
        .map(owner -> owner.matches("\\w+") ? owner + "_record" : owner)
        .findFirst()
        .orElse("NO_HANDLE");
  }

  private void driversList(Types.Type type) {
    object(type.name() + "[][]", true);
    binding.setup.add(cType.pointee().declare(name) + " = NULL;");
    binding.argument = "j_%s ? &%1$s : NULL".formatted(name);
    String give =
        type.sort() == Sort.HANDLE ? "handles_give(%s, KIND_" : "structs_give(%s, &STRUCT_";
    binding.results.add(
        give.formatted(source()) + "%s, %s, %s);".formatted(type.name(), name, words.get("list")));
    binding.note = "element 0 gets a new array; may be null";
  }

  private void text() {
    if (words.has("string")) {
      object("String", nullable());
      convert("string_argument(%s, %s)", source(), nullable());
    } else if (words.has("strings")) {
      object("String[]", true);
      counted("strings_argument(%s, %s)", source(), size(words.get("strings")));
    } else {
      object("String[]", false);
      binding.note = "element 0 gets the text";
      if (words.get("text").isEmpty()) {
        convert("string_result(%s)", source());
      } else {
        counted("string_buffer(%s, %s)", source(), size(words.get("text")));
      }
    }
  }

  /** Java takes the pointer apart, so that a copy crosses JNI once. */
  private void hostParts() {
    if (words.has("elements")) {
      object(label + "[]", false);
      for (String part : List.of("offset", "length")) {
        binding.javaParameters.add(new JavaParameter("int", part));
        binding.nativeArguments.add(new NativeArgument("int", part, part));
      }
      binding.setup.add(
          "HostMemory %s = host_elements(%s, ELEMENT_%s, offset, length);"
              .formatted(name, source(), label.toUpperCase(Locale.ROOT)));
      binding.note = "{@code length} elements from element {@code offset}";
      return;
    }
    binding.checksNull = true;
    binding.javaParameters.add(new JavaParameter("Pointer", name));
    binding.setup.add(
        "HostMemory %s = host_of_parts(&call, \"%1$s\", %s);"
            .formatted(name, pointerParts(name, binding)));
    binding.note = "any host memory; its bounds are checked";
  }

  /** Passes a Pointer as the four values that the core reads, and gives their names in C. */
  static String pointerParts(String name, Binding binding) {
    return pointerParts(name, binding, false, false);
  }

  /** The parts of a scalar that is only read can carry its value. */
  static String pointerParts(String name, Binding binding, boolean nullable, boolean readScalar) {
    List<String> names = new ArrayList<>();
    for (String part : List.of("Object storage", "int shape", "long address", "long record")) {
      String[] words = part.split(" ", 2);
      String reader =
          switch (words[1]) {
            case "shape" -> readScalar ? "Pointers.scalarShape" : "Pointers.shape";
            case "record" -> readScalar ? "Pointers.scalarRecord" : "Handles.record";
            default -> "Pointers." + words[1];
          };
      names.add(name + "_" + words[1]);
      String value = reader + "(" + name + ")";
      if (nullable && !words[0].equals("long")) {
        value =
            "%s == null ? %s : %s".formatted(name, words[0].equals("int") ? "0" : "null", value);
      }
      binding.nativeArguments.add(new NativeArgument(words[0], name + "_" + words[1], value));
    }
    return String.join(", ", names);
  }

  private void callback(Types.Type type) {
    List<String> parts = words.list("callback");
    object(parts.size() > 2 ? parts.get(2) : type.name(), false);
    convert("%s", parts.get(1));
  }

  private String callbackThatCarriesThis() {
    return rule.members().entrySet().stream()
        .filter(member -> member.getValue().list("callback").indexOf(name) == 0)
        .map(member -> member.getKey())
        .findFirst()
        .orElse("");
  }

  private void computed() {
    binding.stage = Stage.COMPUTED;
    if (PRIMITIVES.contains(words.get("as"))) {
      primitive(words.get("as"));
    } else if (words.has("as")) {
      object(words.get("as"), nullable());
    } else if (words.has("java")) {
      String declaration = words.get("java");
      int space = declaration.lastIndexOf(' ');
      binding.javaParameters.add(
          new JavaParameter(declaration.substring(0, space), declaration.substring(space + 1)));
    }
    // A length that is derived from another parameter comes before the ranges that use it.
    if (cType.pointers() == 0 && binding.javaParameters.isEmpty()) {
      binding.stage = Stage.COUNTED;
    }
    // A helper that stands in for the call may have no use for the value.
    String helper = rule.attributes().get("calls");
    if (helper.isEmpty()
        || !binding.nativeArguments.isEmpty()
        || helper.matches(".*\\b" + name + "\\b.*")) {
      convert("%s", words.get("value"));
    }
  }

  private boolean nullable() {
    return words.has("nullable") || words.has("optional");
  }

  private void primitive(String type) {
    binding.javaParameters.add(new JavaParameter(type, name));
    binding.nativeArguments.add(new NativeArgument(type, "j_" + name, name));
  }

  private void object(String type, boolean mayBeNull) {
    binding.javaParameters.add(new JavaParameter(annotated(type, mayBeNull), name));
    binding.nativeArguments.add(new NativeArgument("Object", "j_" + name, name));
  }

  static String annotated(String type, boolean mayBeNull) {
    if (!mayBeNull) {
      return type;
    }
    return type.endsWith("[]") ? type.replaceFirst("\\[", " @Nullable [") : "@Nullable " + type;
  }

  private String source() {
    return "&call, \"%s\", j_%1$s".formatted(name);
  }

  private static String size(String expression) {
    if (expression.matches("\\d+")) {
      return expression;
    }
    return expression.matches("\\*?\\w+")
        ? "(int64_t)" + expression
        : "(int64_t)(" + expression + ")";
  }

  @SuppressWarnings(
      "AnnotateFormatMethod") // The annotation would be this module's only need of it.
  private void convert(String format, Object... parts) {
    binding.setup.add(cType.declare(name) + " = " + format.formatted(parts) + ";");
  }

  private void counted(String format, Object... parts) {
    binding.stage = Stage.COUNTED;
    convert(format, parts);
  }
}
