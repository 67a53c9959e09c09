package cu4j.internal.doctor;

import java.io.PrintStream;

/** Prints each step as it ends, so that a hang or a crash shows where it was. */
final class Report {
  private final PrintStream out;
  private int failures;

  Report(PrintStream out) {
    this.out = out;
  }

  void ok(String step, String text) {
    print("ok", step, text);
  }

  /** Something is missing or doubtful, but programs that do not need it will run. */
  void note(String step, String text) {
    print("note", step, text);
  }

  void fail(String step, String causeAndRemedy) {
    failures++;
    print("FAIL", step, causeAndRemedy);
  }

  /** Prints the verdict, and returns whether every step passed. */
  boolean finish() {
    out.println(
        failures == 0
            ? "cu4j works on this machine."
            : failures + (failures == 1 ? " step" : " steps") + " failed.");
    return failures == 0;
  }

  private void print(String mark, String step, String text) {
    String head = String.format("%-5s%-16s", mark, step);
    String lines = text.replace("; tried ", ".\nTried ");
    out.println(head + lines.replace("\n", System.lineSeparator() + " ".repeat(head.length())));
  }
}
