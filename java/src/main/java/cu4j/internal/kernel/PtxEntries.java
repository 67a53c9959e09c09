package cu4j.internal.kernel;

import cu4j.internal.kernel.ValueType.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the kernels' parameters from the PTX that our compilers wrote. The device gets a cubin, so
 * the core never sees this PTX, and a cubin has no types.
 */
final class PtxEntries {
  private static final Pattern ENTRY =
      Pattern.compile("(?m)^(?:\\.\\w+ )*\\.entry ([\\w$]+)\\(([^)]*)\\)");
  private static final Pattern PARAMETER =
      Pattern.compile(
          "\\.param (?:\\.align \\d+ )?\\.([bsuf])(\\d+) (\\.ptr )?[^,]*?([\\w$]+)"
              + "(?:\\[(\\d+)\\])?\\s*(?:,|$)");

  private PtxEntries() {}

  /** Each kernel's symbol with its own part of the PTX, so that none is searched for again. */
  static Map<String, Supplier<String>> split(String ptx) {
    Map<String, Supplier<String>> entries = new LinkedHashMap<>();
    Matcher entry = ENTRY.matcher(ptx);
    // Every load comes here, and indexOf is quicker than the pattern's own search.
    for (int at = ptx.indexOf(".entry "); at >= 0; at = ptx.indexOf(".entry ", at + 1)) {
      int start = ptx.lastIndexOf('\n', at) + 1;
      if (entry.region(start, ptx.length()).lookingAt()) {
        int end = ptx.indexOf("\n}", entry.end());
        entries.putIfAbsent(
            entry.group(1), () -> ptx.substring(start, end < 0 ? ptx.length() : end));
      }
    }
    return entries;
  }

  /** Returns null if the PTX has no such kernel, or spells a parameter in a way we do not know. */
  static @Nullable List<ValueType> parameters(String ptx, String symbol) {
    for (Matcher entry = ENTRY.matcher(ptx); entry.find(); ) {
      if (entry.group(1).equals(symbol)) {
        int end = ptx.indexOf("\n}", entry.end());
        return read(entry.group(2), ptx.substring(entry.end(), end < 0 ? ptx.length() : end));
      }
    }
    return null;
  }

  private static @Nullable List<ValueType> read(String declarations, String body) {
    List<ValueType> types =
        PARAMETER.matcher(declarations).results().map(found -> type(found, body)).toList();
    int declared = declarations.isBlank() ? 0 : declarations.split(",", -1).length;
    return types.size() == declared ? types : null;
  }

  private static ValueType type(MatchResult parameter, String body) {
    int size = Integer.parseInt(parameter.group(2)) / Byte.SIZE;
    if (parameter.group(5) != null) {
      return ValueType.unnamed(size * Integer.parseInt(parameter.group(5)), Kind.STRUCT);
    }
    if (parameter.group(3) != null || isUsedAsAddress(parameter.group(4), body)) {
      return ValueType.unnamed(size, Kind.POINTER);
    }
    return ValueType.unnamed(
        size,
        switch (parameter.group(1)) {
          case "f" -> Kind.FLOATING;
          case "b" -> Kind.UNKNOWN;
          default -> size == Long.BYTES ? Kind.INTEGER_OR_POINTER : Kind.INTEGER;
        });
  }

  private static boolean isUsedAsAddress(String parameter, String body) {
    Matcher load =
        Pattern.compile("ld\\.param\\.[ub]64\\s+(%\\w+), \\[" + Pattern.quote(parameter) + "\\]")
            .matcher(body);
    while (load.find()) {
      if (Pattern.compile("cvta\\.to\\.global\\.u64\\s+%\\w+, " + load.group(1) + ";")
          .matcher(body)
          .find()) {
        return true;
      }
    }
    return false;
  }
}
