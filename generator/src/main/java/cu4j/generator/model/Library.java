package cu4j.generator.model;

import cu4j.generator.rules.Words;
import java.util.List;

/** One of CUDA's libraries, with every form of its functions. */
public record Library(String id, Words attributes, List<Form> forms) {
  public String packageName() {
    String facade = attributes.get("facade");
    return facade.substring(0, facade.lastIndexOf('.'));
  }

  /** The public class, which obeys the exception switch. */
  public String facade() {
    return attributes.get("facade").substring(packageName().length() + 1);
  }

  /** The class in cu4j.internal, which returns codes. */
  public String inner() {
    return attributes.get("inner");
  }

  /** The constant of ErrorMode that the public class obeys. */
  public String errorMode() {
    return attributes.getOr("switch", id);
  }

  public String resultType() {
    return attributes.get("result");
  }
}
