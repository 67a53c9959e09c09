package cu4j.generator.model;

import cu4j.generator.header.Clang;
import cu4j.generator.header.Header;
import cu4j.generator.rules.RuleException;
import cu4j.generator.rules.Rules;
import cu4j.generator.rules.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** All that we bind. */
public record Api(
    Header header, Rules rules, Types types, List<Library> libraries, List<Struct> structs) {

  /** Fails with every problem at once, so that a new CUDA release's needs come as one list. */
  public static Api read(Clang clang, Path include, Rules rules)
      throws IOException, InterruptedException {
    List<String> ids =
        rules.names("library").stream()
            .sorted(Comparator.comparing(List.of("DRIVER", "NVRTC", "CUBLAS")::indexOf))
            .toList();
    List<String> files = new ArrayList<>(List.of("library_types.h"));
    for (String id : ids) {
      files.addAll(attributes(rules, id).list("headers"));
      files.addAll(attributes(rules, id).list("versions"));
    }
    Header header = clang.read(files);
    List<String> problems = new ArrayList<>();
    List<Library> libraries = new ArrayList<>();
    for (String id : ids) {
      Words library = attributes(rules, id);
      libraries.add(
          new Library(id, library, new Forms(header, rules, library, include, problems).find()));
    }
    List<Struct> structs = Structs.find(header, rules, problems);
    if (!problems.isEmpty()) {
      throw new RuleException(String.join("\n", problems));
    }
    return new Api(header, rules, new Types(header, rules), libraries, structs);
  }

  private static Words attributes(Rules rules, String library) {
    return rules.find("library", library).attributes();
  }

  /** The Java package of one of the headers' types. */
  public String packageOf(String type) {
    if (type.startsWith("cublas")) {
      return "jcuda.jcublas";
    }
    return type.startsWith("nvrtc") ? "jcuda.nvrtc" : "jcuda.driver";
  }
}
