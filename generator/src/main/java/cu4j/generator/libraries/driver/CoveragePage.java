package cu4j.generator.libraries.driver;

import cu4j.generator.emit.Output;
import cu4j.generator.header.Header;
import cu4j.generator.rules.RuleException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes the manual's count of the functions that succeeded on a GPU, and why the rest did not. */
final class CoveragePage {
  private static final List<String> HEADERS =
      List.of("cuda.h", "cudaGL.h", "cudaProfiler.h", "nvrtc.h");
  private static final Pattern COMMENT_OR_WORD = Pattern.compile("(?s)/\\*.*?\\*/|\\w+");
  private static final String PAGE =
      """
      # Functions tested on a GPU

      cu4j binds every function of these headers. The table counts those that have been called
      through Java, with success, on a real GPU: %s.

      | Header | Functions | Succeeded |
      | --- | --- | --- |
      %s
      ## Method

      The count comes from a trace of the tests in `cu4j.tests.driver` and `cu4j.tests.graphs`, and
      of the JVMs that they start. A function's versions and overloads count as one.

      ```sh
      rm -f build/succeeded.txt
      ./dev test --gpu --opengl --succeeded=build/succeeded.txt cu4j.tests.driver. cu4j.tests.graphs.
      LC_ALL=C sort -u build/succeeded.txt >generator/libraries/driver/coverage/succeeded.txt
      ./dev generate
      ```

      %s
      ## The rest

      | Why it is not counted | Functions |
      | --- | --- |
      %s\
      """;

  private CoveragePage() {}

  static void write(Header header, Path include, Path inputs, String more, Output output)
      throws IOException {
    Set<String> succeeded = Set.copyOf(Files.readAllLines(inputs.resolve("succeeded.txt")));
    Set<String> rest = new TreeSet<>();
    StringBuilder counts = new StringBuilder();
    for (String file : HEADERS) {
      Set<String> functions = functionsOf(header, include.resolve(file));
      int all = functions.size();
      functions.removeAll(succeeded);
      counts.append("| `%s` | %d | %d |\n".formatted(file, all, all - functions.size()));
      rest.addAll(functions);
    }
    String machine = Files.readString(inputs.resolve("machine.txt")).strip();
    String limits = Files.readString(inputs.resolve("limits.md"));
    String reasons = explain(rest, inputs.resolve("reasons.txt"));
    output.page(
        "docs/generated/coverage.md", PAGE.formatted(machine, counts, limits, reasons) + more);
  }

  private static Set<String> functionsOf(Header header, Path file) throws IOException {
    Set<String> words =
        COMMENT_OR_WORD
            .matcher(Files.readString(file, StandardCharsets.ISO_8859_1))
            .results()
            .map(MatchResult::group)
            .collect(Collectors.toSet());
    return header.functions.stream()
        .map(function -> function.name().replaceFirst("_v\\d+$", ""))
        .filter(name -> name.matches("(cu|nvrtc)[A-Z].*") && words.contains(name))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** In the file, each reason is followed by its functions, on indented lines. */
  private static String explain(Set<String> rest, Path file) throws IOException {
    Map<String, List<String>> rows = new LinkedHashMap<>();
    for (String entry : Files.readString(file).strip().split("\n+(?=\\S)", -1)) {
      String[] parts = entry.split("\n", 2);
      if (parts.length < 2) {
        throw new RuleException(file + ": no functions follow \"" + entry + "\"");
      }
      List<String> names = List.of(parts[1].strip().split("\\s+", -1));
      for (String name : names) {
        if (!rest.remove(name)) {
          throw new RuleException(file + ": " + name + " succeeded, is unknown or is listed twice");
        }
      }
      rows.put(parts[0], names);
    }
    if (!rest.isEmpty()) {
      rows.put("No test calls it", List.copyOf(rest));
    }
    return rows.entrySet().stream()
        .map(row -> "| %s | `%s` |\n".formatted(row.getKey(), String.join("`, `", row.getValue())))
        .collect(Collectors.joining());
  }
}
