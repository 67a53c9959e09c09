package cu4j.bench;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The sweep's copy rates against size, as SVG: a panel for each direction. */
final class Chart {
  private static final long SMALLEST = 4 * Units.KIB;
  private static final long LARGEST = 4 * Units.GIB;
  private static final int WIDTH = 380;
  private static final int HEIGHT = 260;
  private static final int MARGIN = 50;
  private static final int RATE_STEP = 10;
  private static final List<String> SERIES = List.of("C pinned", "cu4j", "C pageable");
  private static final List<String> COLOURS = List.of("#777777", "#0072b2", "#d55e00");

  private final StringBuilder svg = new StringBuilder();
  private final List<Outcome> sweep;
  private final double topRate;

  private Chart(List<Outcome> sweep) {
    this.sweep = sweep;
    double fastest =
        sweep.stream()
            .flatMapToDouble(one -> one.samples().keySet().stream().mapToDouble(one::rate))
            .max()
            .orElseThrow();
    topRate = Math.ceil(fastest / RATE_STEP) * RATE_STEP;
  }

  /** Empty when no row of the sweep has run. */
  static Optional<String> of(List<Outcome> outcomes) {
    List<Outcome> sweep =
        outcomes.stream()
            .filter(one -> one.row().name().startsWith(Rows.SWEEP) && one.isComplete())
            .filter(one -> one.row().bytes() >= SMALLEST)
            .toList();
    return sweep.isEmpty() ? Optional.empty() : Optional.of(new Chart(sweep).draw());
  }

  private String draw() {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>"
            .formatted(2 * WIDTH + 3 * MARGIN, HEIGHT + 2 * MARGIN));
    add("<rect width='100%' height='100%' fill='white'/>");
    panel("up", "float[] to device, GB/s", MARGIN);
    panel("down", "Device to float[], GB/s", WIDTH + 2 * MARGIN);
    add("</svg>");
    return svg.toString();
  }

  private void panel(String direction, String title, int left) {
    add("<g transform='translate(" + left + " " + MARGIN + ")'>");
    text(0, -20, "start", "black", title);
    for (int rate = 0; rate <= topRate; rate += RATE_STEP) {
      add("<path d='M" + point(0, y(rate)) + " h" + WIDTH + "' stroke='#dddddd'/>");
      text(-6, y(rate) + 4, "end", "black", Integer.toString(rate));
    }
    for (long bytes = SMALLEST; bytes <= LARGEST; bytes *= 16) {
      text(x(bytes), HEIGHT + 20, "middle", "black", Units.size(bytes));
    }
    for (int i = 0; i < SERIES.size(); i++) {
      text(8, 16 + 16 * i, "start", COLOURS.get(i), SERIES.get(i));
      curve(direction, SERIES.get(i), COLOURS.get(i));
    }
    add("</g>");
  }

  private void curve(String direction, String label, String colour) {
    var points = new StringBuilder();
    for (Outcome outcome : sweep) {
      for (Entry entry : outcome.samples().keySet()) {
        if (entry.label().equals(label)
            && outcome.row().name().startsWith(Rows.SWEEP + direction)) {
          points.append(point(x(outcome.row().bytes()), y(outcome.rate(entry)))).append(' ');
        }
      }
    }
    add("<polyline fill='none' stroke-width='2' stroke='" + colour + "' points='" + points + "'/>");
  }

  private static double x(long bytes) {
    return WIDTH * Math.log((double) bytes / SMALLEST) / Math.log((double) LARGEST / SMALLEST);
  }

  private double y(double rate) {
    return HEIGHT * (1 - rate / topRate);
  }

  private static String point(double x, double y) {
    return String.format(Locale.ROOT, "%.1f,%.1f", x, y);
  }

  private void text(double x, double y, String anchor, String colour, String words) {
    add(
        "<text transform='translate(%s)' text-anchor='%s' fill='%s'>%s</text>"
            .formatted(point(x, y), anchor, colour, words));
  }

  private void add(String element) {
    svg.append(element).append('\n');
  }
}
