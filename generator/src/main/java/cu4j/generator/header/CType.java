package cu4j.generator.header;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A C type as it was spelt.
 *
 * @param base the name without qualifiers, stars or brackets
 * @param length the array's length, or 0
 */
public record CType(String spelling, String base, int pointers, int length) {
  private static final Pattern ARRAY = Pattern.compile("\\[(\\d+)]");

  public static CType of(String spelling) {
    Matcher array = ARRAY.matcher(spelling);
    int length = array.find() ? Integer.parseInt(array.group(1)) : 0;
    String base = array.replaceAll("").replaceAll("\\bconst\\b|\\*", " ").strip();
    int pointers = (int) spelling.chars().filter(c -> c == '*').count();
    String assignable = spelling.replaceAll("\\* ?const\\s*$", "*").strip();
    return new CType(assignable, base.replaceAll("\\s+", " "), pointers, length);
  }

  /** Declares a variable of this type. */
  public String declare(String name) {
    if (spelling.contains("(*)")) {
      return spelling.replace("(*)", "(*" + name + ")");
    }
    return spelling.endsWith("*") ? spelling + name : spelling + " " + name;
  }

  /** The type that this one points to. */
  public CType pointee() {
    return of(spelling.substring(0, spelling.lastIndexOf('*')));
  }
}
