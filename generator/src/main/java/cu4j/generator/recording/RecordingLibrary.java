package cu4j.generator.recording;

import cu4j.generator.emit.Output;
import cu4j.generator.model.Api;
import cu4j.generator.model.Library;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Writes the C files of the recording library. They include CUDA's headers, and none of ours. */
public final class RecordingLibrary {
  private final Output output;
  private final List<String> lists = new ArrayList<>();

  private RecordingLibrary(Output output) {
    this.output = output;
  }

  public static void write(Api api, Path include, Output output) throws IOException {
    RecordingLibrary files = new RecordingLibrary(output);
    for (Library library : api.libraries()) {
      StandIns standIns = new StandIns(api.header(), library, include);
      List<String> facts = new ArrayList<>(standIns.facts());
      facts.addAll(Facts.ofForms(library));
      files.add(library.id().toLowerCase(Locale.ROOT), includes(library) + standIns.code(), facts);
    }
    files.add("structs", "#include <cuda.h>\n", Facts.ofStructs(api));
    files.addIndex();
  }

  private static String includes(Library library) {
    StringBuilder text = new StringBuilder();
    if (library.attributes().has("versions")) {
      text.append("// Shows the typedefs of the versions that have been replaced.\n");
      text.append("#define __CUDA_API_VERSION_INTERNAL\n");
    }
    for (String attribute : List.of("headers", "versions")) {
      library.attributes().list(attribute).forEach(h -> text.append("#include <" + h + ">\n"));
    }
    return text.toString();
  }

  private void add(String name, String code, List<String> facts) {
    lists.add(name + "_facts");
    StringBuilder text = new StringBuilder("#include \"recorder.h\"\n\n").append(code);
    text.append("\nconst Fact ").append(name).append("_facts[] = {\n");
    facts.forEach(fact -> text.append("  ").append(fact).append(",\n"));
    text.append("  TEXT(NULL),\n};\n");
    output.source("tests/generated/recording/" + name + ".c", text);
  }

  private void addIndex() {
    StringBuilder text = new StringBuilder("#include \"recorder.h\"\n\n");
    lists.forEach(list -> text.append("extern const Fact ").append(list).append("[];\n"));
    text.append("\nconst Fact *const all_facts[] = {" + String.join(", ", lists) + ", NULL};\n");
    output.source("tests/generated/recording/index.c", text);
  }
}
