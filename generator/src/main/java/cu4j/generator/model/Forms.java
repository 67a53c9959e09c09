package cu4j.generator.model;

import cu4j.generator.header.Header;
import cu4j.generator.header.Header.Function;
import cu4j.generator.header.Header.Parameter;
import cu4j.generator.header.HeaderText;
import cu4j.generator.model.Form.Symbol;
import cu4j.generator.rules.Rule;
import cu4j.generator.rules.RuleException;
import cu4j.generator.rules.Rules;
import cu4j.generator.rules.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Finds the forms of one library's functions, each at the version that it was written for. */
final class Forms {
  private static final Set<String> ATTRIBUTES =
      Set.of(
          ("named version internal handwritten first adapter finish then always descriptors before"
                  + " calls after explain outputsOnFailure quick area omit startsContext in shared")
              .split(" ", -1));

  private final Header header;
  private final Rules rules;
  private final Types types;
  private final List<String> problems;
  private final Map<String, NavigableMap<Integer, List<Parameter>>> versions;
  private final Map<String, String> groups;
  private final Words library;
  private final Set<String> attributes = new HashSet<>(ATTRIBUTES);
  private final List<Form> forms = new ArrayList<>();

  Forms(Header header, Rules rules, Words library, Path include, List<String> problems)
      throws IOException {
    this.header = header;
    this.rules = rules;
    this.types = new Types(header, rules);
    this.problems = problems;
    this.versions = HeaderText.versions(include, library.list("versions"));
    this.groups =
        library.has("groups") ? HeaderText.groups(include, library.list("headers")) : Map.of();
    this.library = library;
    attributes.addAll(library.list("attributes"));
  }

  List<Form> find() {
    Map<String, List<Function>> byName = new LinkedHashMap<>();
    for (Function function : header.functions) {
      if (function.name().matches(library.get("prefix") + "[A-Z].*")) {
        byName.computeIfAbsent(plainName(function.name()), n -> new ArrayList<>()).add(function);
      }
    }
    byName.forEach(this::addDeclared);
    for (String name : new TreeMap<>(versions).keySet()) {
      for (String label : rules.forms(name)) {
        if (label.matches("\\d+")) {
          addOldVersion(name, Integer.parseInt(label));
        }
      }
    }
    return forms;
  }

  /** A version in a name is part of it, unless the headers give the plain name that meaning. */
  private String plainName(String declared) {
    String plain = Types.withoutVersion(declared);
    return !versions.isEmpty() || declared.equals(header.macros.get(plain)) ? plain : declared;
  }

  private void addDeclared(String name, List<Function> declarations) {
    for (Function function : declarations) {
      boolean first = function.equals(declarations.get(0));
      Symbol symbol = symbol(name, function, first);
      add(symbol, "", "");
      for (String label : rules.forms(name)) {
        if (first && !label.matches("\\d+")) {
          add(symbol, label, label);
        }
      }
    }
  }

  private Symbol symbol(String name, Function function, boolean first) {
    NavigableMap<Integer, List<Parameter>> known = versions.get(name);
    if (known == null) {
      if (!versions.isEmpty()) {
        throw new RuleException(name + " has no version in the typedef headers");
      }
      String type = "__typeof__(&" + function.name() + ")";
      Symbol symbol = new Symbol(name, function.name(), 0, type, function.parameters());
      String spelt = function.result().spelling() + " (*)(" + symbol.parameterList() + ")";
      return rules.names("former").contains(name)
          ? new Symbol(name, name, 0, spelt, function.parameters())
          : symbol;
    }
    String asked = rules.find(Rules.FUNCTION, name).attributes().get("version");
    int version = asked.isEmpty() ? newestMatch(function, known) : Integer.parseInt(asked);
    return versioned(first ? name : name + "_v" + version, name, version, function.parameters());
  }

  private int newestMatch(Function function, NavigableMap<Integer, List<Parameter>> known) {
    for (var version : known.descendingMap().entrySet()) {
      if (version.getValue().size() == function.parameters().size()) {
        return version.getKey();
      }
    }
    throw new RuleException(function.name() + " matches none of its typedefs");
  }

  /** The C compiler checks the parameters against the typedef, wherever the header shows it. */
  private Symbol versioned(String id, String name, int version, List<Parameter> parameters) {
    String typedef = "PFN_" + name + "_v" + version;
    Symbol symbol = new Symbol(id, name, version, typedef, parameters);
    String spelt = library.get("result") + " (*)(" + symbol.parameterList() + ")";
    return header.typedefs.containsKey(typedef)
        ? symbol
        : new Symbol(id, name, version, spelt, parameters);
  }

  private void addOldVersion(String name, int version) {
    List<Parameter> parameters = versions.getOrDefault(name, new TreeMap<>()).get(version);
    if (parameters == null) {
      problems.add(name + " has no version " + version);
    } else {
      add(versioned(name + "_v" + version, name, version, parameters), "", "" + version);
    }
  }

  private void add(Symbol symbol, String label, String form) {
    String name = symbol.plainName();
    List<String> names = symbol.parameters().stream().map(Parameter::name).toList();
    List<String> pointers =
        symbol.parameters().stream()
            .filter(p -> p.type().pointers() > 0)
            .map(Parameter::name)
            .toList();
    Rule rule = rules.find(Rules.FUNCTION, name, form, names, pointers);
    rule.attributes().allowOnly(attributes, name);
    if (rule.attributes().has("omit")) {
      return;
    }
    List<Binding> bindings = new ArrayList<>();
    for (Parameter parameter : symbol.parameters()) {
      try {
        Binding operand = new OperandBinder(library, rule, name, names, parameter).bind();
        bindings.add(
            operand != null ? operand : new Binder(types, rule, name, label, parameter).bind());
      } catch (RuleException problem) {
        String text = String.valueOf(problem.getMessage());
        problems.add(
            text.startsWith("the type") ? name + ", " + parameter.name() + ": " + text : text);
      }
    }
    new Workspaces(header, types, problems).complete(symbol, bindings);
    String group = groups.getOrDefault(name, "");
    String words = group.replaceAll(library.get("groups"), "").replace('_', ' ');
    String area = rule.attributes().getOr("area", words.toLowerCase(Locale.ROOT));
    forms.add(new Form(symbol, label, group, area, rule, bindings));
  }
}
