package cu4j.tests.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a slot's type does not say about its values. The file describes its own syntax. */
final class Hints {
  private record Line(Pattern scope, Pattern name, List<String> words) {}

  private static final List<Line> LINES = read();
  private static final Map<String, List<Line>> BY_NAME = new HashMap<>();
  private static final Map<Slot, Map<String, String>> BY_SLOT = new HashMap<>();

  private Hints() {}

  /** What follows {@code word=}, or "" for a bare word, or null if no line has the word. */
  static String get(Slot slot, String word) {
    return BY_SLOT.computeIfAbsent(slot, Hints::wordsFor).get(word);
  }

  static boolean has(Slot slot, String word) {
    return get(slot, word) != null;
  }

  private static Map<String, String> wordsFor(Slot slot) {
    Map<String, String> words = new HashMap<>();
    for (Line line : BY_NAME.computeIfAbsent(slot.name(), Hints::linesFor)) {
      if (line.scope.matcher(slot.scope()).find()) {
        for (String word : line.words) {
          String[] parts = word.split("=", 2);
          words.put(parts[0], parts.length > 1 ? parts[1] : "");
        }
      }
    }
    return words;
  }

  private static List<Line> linesFor(String name) {
    return LINES.stream().filter(line -> line.name.matcher(name).matches()).toList();
  }

  private static List<Line> read() {
    List<Line> lines = new ArrayList<>();
    try (InputStream file = Hints.class.getResourceAsStream("/sweep/hints.txt")) {
      for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
        if (!line.isBlank() && !line.startsWith("#")) {
          List<String> words = List.of(line.split(" +"));
          Pattern scope = Pattern.compile(words.get(0));
          lines.add(new Line(scope, Pattern.compile(words.get(1)), words.subList(2, words.size())));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lines;
  }
}
