package cu4j.bench;

import java.util.List;
import java.util.stream.Collectors;

/** Outcomes as the lines of a Markdown table. */
final class Table {
  static final String HEAD =
      """
      | Row | cu4j | Reference | Score (lowest to highest) | Target | | Slowest 1%: cu4j, reference | Peers |
      | --- | --- | --- | --- | --- | --- | --- | --- |\
      """;

  private Table() {}

  static String line(Outcome outcome) {
    Row row = outcome.row();
    Target target = row.target();
    if (!outcome.isComplete()) {
      return cells(row.name(), "", "", "", target.describe(), "FAILED", "", "");
    }
    double[] scores = outcome.scores();
    String score = target.format(outcome.score());
    if (scores.length > 1) {
      score +=
          " (" + target.format(scores[0]) + " to " + target.format(scores[scores.length - 1]) + ")";
    }
    String verdict = outcome.misses() ? "MISSED" : "met";
    String slow =
        row.reference()
            .filter(reference -> !row.needsNewProcess())
            .map(
                other ->
                    Units.time(outcome.slow(row.own())) + ", " + Units.time(outcome.slow(other)))
            .orElse("");
    return cells(
        row.name(),
        figure(outcome, row.own()),
        labelled(outcome, row.reference().stream().toList()),
        score,
        target.describe(),
        target.isSet() ? verdict : "",
        slow,
        labelled(outcome, row.peers()));
  }

  private static String labelled(Outcome outcome, List<Entry> entries) {
    return entries.stream()
        .filter(outcome::has)
        .map(entry -> entry.label() + " " + figure(outcome, entry))
        .collect(Collectors.joining(", "));
  }

  private static String figure(Outcome outcome, Entry entry) {
    Row row = outcome.row();
    if (row.reference().isEmpty()) {
      return row.target().format(outcome.typical(entry));
    }
    return row.bytes() >= Units.MIB && row.isCopy()
        ? Units.number(outcome.rate(entry)) + " GB/s"
        : Units.time(outcome.typical(entry));
  }

  private static String cells(String... cells) {
    return "| " + String.join(" | ", cells) + " |";
  }
}
