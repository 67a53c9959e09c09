package cu4j.generator.header;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The declarations of one translation unit, in their order. */
public final class Header {
  /** A function's parameter. */
  public record Parameter(String name, CType type) {}

  /** A function, under its name after macro expansion. */
  public record Function(String name, CType result, List<Parameter> parameters) {}

  /** A member of a struct. {@code inline} is its type, where that is defined in place. */
  public record Member(String name, CType type, @Nullable Aggregate inline) {}

  /** A struct or union. */
  public record Aggregate(boolean union, List<Member> members) {}

  public final List<Function> functions = new ArrayList<>();

  /** Each typedef's underlying type. */
  public final Map<String, String> typedefs = new LinkedHashMap<>();

  /** Structs and unions, by the typedef that defines them. */
  public final Map<String, Aggregate> aggregates = new LinkedHashMap<>();

  /** Enums and their constants, by the typedef that defines them. */
  public final Map<String, Map<String, Long>> enums = new LinkedHashMap<>();

  /** Object-like macros and their text. */
  public final Map<String, String> macros = new LinkedHashMap<>();
}
