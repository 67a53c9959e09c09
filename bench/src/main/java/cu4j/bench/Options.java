package cu4j.bench;

import java.nio.file.Path;
import java.util.regex.Pattern;

/** The command line. */
record Options(
    Pattern filter,
    int rounds,
    int millis,
    long largest,
    boolean peers,
    boolean list,
    boolean profile,
    Path out) {
  static final String USAGE =
      """
      Usage: ./dev bench [OPTIONS] [PATTERN]

        PATTERN         Run the rows in whose name this regular expression is found
        --list          Print those rows' names
        --profile       In place of the rows, show where the time of the short calls goes
        --quick         5 rounds of 25 ms in place of 11 of 100 ms: about three minutes for every row
        --rounds=N      Turns that each contestant takes at a row; sweeps take half as many, the profile 50 x
        --millis=N      The length of a turn, after an equal warm-up
        --largest=MIB   Leave out rows that need more memory (4608; on the simulator 16)
        --no-peers      Only cu4j and what its targets refer to
        --out=FOLDER    Where results.md and copy-rate.svg go (build/bench)
      """;

  static Options parse(String[] args, boolean simulator) {
    String filter = "";
    int rounds = 11;
    int millis = 100;
    long largest = simulator ? 16 : 4608;
    boolean peers = true;
    boolean list = false;
    boolean profile = false;
    Path out = Path.of("build", "bench");
    for (String arg : args) {
      String value = arg.substring(arg.indexOf('=') + 1);
      switch (arg.contains("=") ? arg.substring(0, arg.indexOf('=') + 1) : arg) {
        case "--list" -> list = true;
        case "--profile" -> profile = true;
        case "--quick" -> {
          rounds = 5;
          millis = 25;
        }
        case "--rounds=" -> rounds = positive(arg, value);
        case "--millis=" -> millis = positive(arg, value);
        case "--largest=" -> largest = positive(arg, value);
        case "--no-peers" -> peers = false;
        case "--out=" -> out = Path.of(value);
        default -> {
          if (arg.startsWith("-")) {
            throw new IllegalArgumentException("There is no option " + arg);
          }
          filter = filter.isEmpty() ? arg : filter + "|" + arg;
        }
      }
    }
    return new Options(
        Pattern.compile(filter), rounds, millis, largest << 20, peers, list, profile, out);
  }

  private static int positive(String arg, String value) {
    if (!value.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException(arg + " needs a positive whole number");
    }
    return Integer.parseInt(value);
  }
}
