package cu4j.generator.model;

import cu4j.generator.header.Header.Parameter;
import cu4j.generator.rules.Rule;
import cu4j.generator.rules.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One Java method over one version of a function.
 *
 * @param label tells the forms of one symbol apart; empty for the first
 * @param group its section of NVIDIA's reference
 * @param area the group in plain words, such as "green contexts"; may be empty
 */
public record Form(
    Symbol symbol, String label, String group, String area, Rule rule, List<Binding> bindings) {
  /**
   * A function at one version.
   *
   * @param id unique among symbols: the plain name, or the name and version
   * @param name what the library is asked for
   * @param version what the library is asked for beside the name; 0 where it has no versions
   * @param pointerType the headers' own type for a pointer to it
   */
  public record Symbol(
      String id, String name, int version, String pointerType, List<Parameter> parameters) {
    /** The name that programs use. */
    public String plainName() {
      return version > 0 ? name : id;
    }

    public String parameterList() {
      return parameters.isEmpty()
          ? "void"
          : parameters.stream()
              .map(parameter -> parameter.type().declare(parameter.name()))
              .collect(Collectors.joining(", "));
    }
  }

  public Words attributes() {
    return rule.attributes();
  }

  public String javaName() {
    return attributes().getOr("named", symbol.plainName());
  }

  public String nativeName() {
    return symbol.id + "_" + (label.isEmpty() ? "call" : label);
  }

  public List<Binding.JavaParameter> javaParameters() {
    return bindings.stream().flatMap(binding -> binding.javaParameters.stream()).toList();
  }

  /** The one handle that the function gives, where its quick attempt may hand that to Java. */
  public Optional<String> quickOutput() {
    return bindings.stream()
        .filter(binding -> attributes().has("quick") && binding.givesHandle)
        .map(binding -> binding.parameter.name())
        .findFirst();
  }

  /** The attempt of a function with such an output is a native of its own, with no objects. */
  public String quickName() {
    return nativeName() + "_quickly";
  }

  public List<Binding.NativeArgument> quickArguments() {
    return nativeArguments().stream()
        .map(
            argument ->
                argument.type().equals("Object")
                    ? new Binding.NativeArgument(
                        "boolean", argument.name(), argument.value() + " != null")
                    : argument)
        .toList();
  }

  /** The object that packs some arguments in Java, as type, name and value; or empty. */
  public List<String> adapter() {
    String adapter = attributes().get("adapter");
    return adapter.isEmpty() ? List.of() : List.of(adapter.split(" = | ", 3));
  }

  public List<Binding.NativeArgument> nativeArguments() {
    var arguments =
        bindings.stream()
            .flatMap(binding -> binding.nativeArguments.stream())
            .collect(Collectors.toCollection(ArrayList::new));
    if (!adapter().isEmpty()) {
      String name = adapter().get(1);
      arguments.add(new Binding.NativeArgument("long", name, name + ".address()"));
    }
    return arguments;
  }
}
