package cu4j.generator.model;

import cu4j.generator.rules.Words;
import java.util.List;

/**
 * A struct or union as a Java class.
 *
 * @param cType the type that the fields' paths start from: for a nested class, its parent's
 */
public record Struct(String name, String cType, Words attributes, List<Field> fields) {
  /** How a field is stored. Each is a FieldShape of the core. */
  public enum Shape {
    /** A primitive, or a fixed array of them. */
    PRIMITIVE,
    HANDLE,
    ADDRESS,
    STRUCT,
    STRUCT_LIST,
    HANDLE_LIST,
    /** A pointer to one struct, or null. */
    STRUCT_POINTER,
    /** A pointer to one handle. */
    HANDLE_POINTER,
    /** Left to the struct's hooks. */
    CUSTOM
  }

  /**
   * One Java field. Members of unions and of structs defined in place are flattened into these.
   *
   * @param path what offsetof takes
   * @param length a fixed array's length, or 0
   * @param tag the field that says whether this one is in use, "outside", or empty
   * @param tagValues C for the set of the tag's values that select this field
   */
  public record Field(
      String name,
      String path,
      Shape shape,
      Types.Type type,
      int length,
      Words words,
      String tag,
      String tagValues) {
    public String javaType() {
      return switch (shape) {
        case PRIMITIVE -> type.name() + (length > 0 ? "[]" : "");
        case ADDRESS -> "Pointer";
        case STRUCT_LIST, HANDLE_LIST -> type.name() + "[]";
        case CUSTOM -> words.getOr("as", type.sort() == Types.Sort.VOID ? "Pointer" : type.name());
        default -> type.name();
      };
    }
  }
}
