package cu4j.tests.loading;

import cu4j.tests.support.TestKernels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code ReadyPtx FOLDER SOURCES}: compiles kernels for the platforms that have no NVRTC here. */
final class ReadyPtx {
  private ReadyPtx() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectories(Path.of(args[0]));
    for (String name : List.of(args).subList(1, args.length)) {
      Path source = Path.of(name);
      Path ptx = folder.resolve(source.getFileName().toString().replace(".cu", ".ptx"));
      Files.writeString(ptx, TestKernels.ptx(Files.readString(source)));
    }
  }
}
