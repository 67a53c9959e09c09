package cu4j.tests.support.runner;

import java.util.Optional;

/**
 * What a worker tells its pass. Events travel on standard output, in order with what the JVM and C
 * code print there, so that a warning or a crash is pinned on the test that caused it.
 */
record Event(Kind kind, String test, String detail) {
  private static final String MARK = "@@cu4j-test\t";

  enum Kind {
    /** The detail is the id to leave out, should the worker have to be started again. */
    STARTED,
    PASSED,
    FAILED,
    SKIPPED,
    /** The worker has run all of its tests. */
    FINISHED
  }

  void send() {
    System.out.print("\n" + MARK + kind + "\t" + escape(test) + "\t" + escape(detail) + "\n");
    System.out.flush();
  }

  static Optional<Event> parse(String line) {
    String[] fields = line.split("\t", -1);
    if (!line.startsWith(MARK) || fields.length != 4) {
      return Optional.empty();
    }
    return Optional.of(
        new Event(Kind.valueOf(fields[1]), fields[2], fields[3].replace('\f', '\n')));
  }

  static String escape(String text) {
    return text.replace("\r", "").replace("\t", "  ").replace('\n', '\f');
  }
}
