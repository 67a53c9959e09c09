package cu4j.generator.emit;

import cu4j.generator.model.Api;
import cu4j.generator.model.Form;
import cu4j.generator.model.Library;
import cu4j.generator.model.Struct;
import cu4j.generator.model.Struct.Field;
import cu4j.generator.model.Struct.Shape;
import cu4j.generator.model.Types.Sort;
import cu4j.generator.rules.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Writes the C tables that drive the core: functions, kinds of handle, and struct layouts. */
public final class Tables {
  private Tables() {}

  public static void write(Api api, Output output) {
    functions(api, output);
    kinds(api, output);
    structs(api, output);
  }

  private static void header(String name, Text body, Output output) {
    String guard = "CU4J_" + name.toUpperCase(Locale.ROOT) + "_H";
    output.source(
        "native/generated/" + name + ".h",
        "#ifndef %s\n#define %1$s\n\n%s\n#endif\n".formatted(guard, body));
  }

  private static void functions(Api api, Output output) {
    Text header = new Text();
    List<String> ids = new ArrayList<>();
    List<String> types = new ArrayList<>();
    Text table = new Text();
    table.lines(List.of("#include \"symbols.h\"", ""));
    table.open("const FunctionInfo function_table[FUNCTION_COUNT] =");
    for (Library library : api.libraries()) {
      for (String attribute : List.of("headers", "versions")) {
        library.attributes().list(attribute).forEach(h -> header.line("#include <" + h + ">"));
      }
      for (Form.Symbol symbol : library.forms().stream().map(Form::symbol).distinct().toList()) {
        ids.add("FN_" + symbol.id() + ",");
        String name = "Symbol_" + symbol.id();
        String type = symbol.pointerType();
        types.add(
            "typedef "
                + (type.contains("(*)")
                    ? type.replace("(*)", "(*" + name + ")")
                    : type + " " + name)
                + ";");
        table.line(
            "{\"%s\", %d, LIBRARY_%s},".formatted(symbol.name(), symbol.version(), library.id()));
      }
    }
    table.close("};");
    header.line("");
    header.open("typedef enum");
    header.lines(ids);
    header.line("FUNCTION_COUNT");
    header.close("} FunctionId;");
    header.line("");
    header.lines(types);
    header("functions", header, output);
    output.source("native/generated/functions.c", table.toString());
  }

  private static void kinds(Api api, Output output) {
    Text header = new Text();
    Text table = new Text();
    table.lines(List.of("#include \"call.h\"", ""));
    header.open("typedef enum");
    table.open("const KindInfo kind_table[KIND_COUNT] =");
    for (String name : api.types().handles()) {
      Words kind = api.types().handle(name);
      kind.allowOnly(
          Set.of(
              "untracked handwritten zeroable nullable invalid dead close from twin class"
                  .split(" ", -1)),
          name);
      String invalid = kind.getOr("invalid", "CUDA_ERROR_INVALID_HANDLE");
      header.line("KIND_" + name + ",");
      table.line(
          "{\"%s\", \"%s\", sizeof(%1$s), %s, %s, %s, %s},"
              .formatted(
                  name,
                  className(api, api.types().handleClass(name)),
                  kind.has("zeroable") || kind.has("untracked"),
                  !kind.has("untracked"),
                  invalid,
                  kind.getOr("dead", invalid)));
    }
    header.line("KIND_COUNT");
    header.close("} Kind;");
    table.close("};");
    header("kinds", header, output);
    output.source("native/generated/kinds.c", table.toString());
  }

  private static String className(Api api, String type) {
    return api.packageOf(type).replace('.', '/') + "/" + type;
  }

  private static void structs(Api api, Output output) {
    Text header = new Text();
    header.lines(List.of("#include \"structs.h\"", ""));
    Text table = new Text();
    table.line("#include \"entry.h\"");
    for (Struct struct : api.structs()) {
      header.line("extern StructInfo STRUCT_" + struct.name() + ";");
      List<Field> fields = struct.fields().stream().filter(f -> f.shape() != Shape.CUSTOM).toList();
      table.line("");
      table.open("static FieldInfo fields_" + struct.name() + "[] =");
      fields.forEach(field -> table.line(row(api, struct, field)));
      table.line("{.name = NULL},");
      table.close("};");
      table.line(
          "StructInfo STRUCT_%s = {\"%s\", sizeof(%s), _Alignof(%3$s), fields_%1$s, %s, %s, NULL};"
              .formatted(
                  struct.name(),
                  className(api, struct.name()),
                  struct.cType(),
                  struct.attributes().getOr("read", "NULL"),
                  struct.attributes().getOr("write", "NULL")));
    }
    header("struct_tables", header, output);
    output.source("native/generated/struct_tables.c", table.toString());
  }

  private static String row(Api api, Struct struct, Field field) {
    List<String> parts = new ArrayList<>();
    parts.add(".name = \"" + field.name() + "\"");
    parts.add(".signature = \"" + signature(api, field) + "\"");
    parts.add(".shape = FIELD_" + field.shape());
    if (!field.path().isEmpty()) {
      parts.add(".offset = offsetof(%s, %s)".formatted(struct.cType(), field.path()));
    }
    if (field.shape() == Shape.PRIMITIVE) {
      parts.add(".element = " + field.type().element());
      parts.add(".length = " + field.length());
    } else if (field.shape() == Shape.ADDRESS) {
      parts.add(".kind = KIND_CUdeviceptr");
    } else if (field.type().sort() == Sort.HANDLE) {
      parts.add(".kind = KIND_" + field.type().name());
    } else {
      parts.add(".type = &STRUCT_" + field.type().name());
    }
    Words words = field.words();
    String count = words.get(words.first("list", "single"));
    if (!count.isEmpty()) {
      parts.add(".count = MEMBER(%s, %s)".formatted(struct.cType(), count));
    }
    String tag = words.getOr("tagged", field.tag());
    if (!tag.isEmpty() && !tag.equals("outside")) {
      parts.add(".tag = MEMBER(%s, %s)".formatted(struct.cType(), tag));
    }
    if (!field.tagValues().isEmpty()) {
      parts.add(".tag_values = " + field.tagValues());
    }
    List.of("out", "finds").stream()
        .filter(words::has)
        .forEach(w -> parts.add("." + w + " = true"));
    return "{" + String.join(", ", parts) + "},";
  }

  private static String signature(Api api, Field field) {
    String dimensions = field.javaType().endsWith("[]") ? "[" : "";
    return dimensions
        + switch (field.shape()) {
          case PRIMITIVE -> EntryPoints.descriptor(field.type().name());
          case ADDRESS -> "Ljcuda/Pointer;";
          default -> "L" + className(api, field.type().name()) + ";";
        };
  }
}
