package cu4j.generator.rules;

/** The rules are wrong, or do not cover the headers. */
public final class RuleException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RuleException(String message) {
    super(message);
  }
}
