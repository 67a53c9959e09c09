package cu4j.tests.compile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test an empty kernel cache, and puts the cache's properties back afterwards. */
final class PrivateCache implements BeforeEachCallback, AfterEachCallback {
  static final String FOLDER = "cu4j.cache.dir";
  static final String SIZE = "cu4j.cache.size";

  private final Map<String, String> before = new HashMap<>();
  private Path folder;

  Path folder() {
    return folder;
  }

  List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  @Override
  public void beforeEach(ExtensionContext test) throws IOException {
    folder = Files.createTempDirectory("cu4j-cache");
    before.put(FOLDER, System.setProperty(FOLDER, folder.toString()));
    before.put(SIZE, System.clearProperty(SIZE));
  }

  @Override
  public void afterEach(ExtensionContext test) throws IOException {
    before.forEach((name, value) -> System.getProperties().compute(name, (key, old) -> value));
    for (Path file : files()) {
      Files.delete(file);
    }
    Files.delete(folder);
  }
}
