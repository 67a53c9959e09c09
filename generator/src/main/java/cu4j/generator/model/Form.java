package cu4j.generator.model;

import cu4j.generator.header.Header.Parameter;
import cu4j.generator.rules.Rule;
import cu4j.generator.rules.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * One Java method over one version of a function.
 *
 * @param label tells the forms of one symbol apart; empty for the first
 * @param group its section of NVIDIA's reference
 */
public record Form(Symbol symbol, String label, String group, Rule rule, List<Binding> bindings) {
  /**
   * A function at one version.
   *
   * @param id unique among symbols: the plain name, or the name and version
   * @param name what the library is asked for
   * @param version what cuGetProcAddress is asked for; 0 in other libraries
   * @param pointerType the headers' own type for a pointer to it
   */
  public record Symbol(
      String id, String name, int version, String pointerType, List<Parameter> parameters) {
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

  /** The group in plain words, such as "green contexts"; empty where a header has no groups. */
  public String area() {
    String section = group.startsWith("CUDA_") ? group.substring("CUDA_".length()) : "";
    String words = section.replaceAll("_DEPRECATED|DRIVER_", "").replace('_', ' ');
    return attributes().getOr("area", words.toLowerCase(Locale.ROOT));
  }

  public String javaName() {
    return attributes().getOr("named", Types.withoutVersion(symbol.name));
  }

  public String nativeName() {
    return symbol.id + "_" + (label.isEmpty() ? "call" : label);
  }

  public List<Binding.JavaParameter> javaParameters() {
    return bindings.stream().flatMap(binding -> binding.javaParameters.stream()).toList();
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
