package cu4j.tests.safe;

import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Makes one program of the tutorial's code blocks, and compares what it prints with the page. */
@OnDevice
class TutorialTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\\n(.*?)^```$");

  @Test
  void printsWhatThePageSays(@TempDir Path temp) throws IOException {
    String page = Files.readString(TestPaths.root().resolve("docs/tutorial.md"));
    StringBuilder body = new StringBuilder("String source;\n");
    StringBuilder expected = new StringBuilder();
    for (MatchResult block : BLOCK.matcher(page).results().toList()) {
      switch (block.group(1)) {
        case "cuda" -> body.append("source = \"\"\"\n").append(block.group(2)).append("\"\"\";\n");
        case "java" -> body.append("{\n").append(block.group(2)).append("}\n");
        case "text" -> expected.append(block.group(2));
        default -> throw new AssertionError("A block of " + block.group(1) + " would go untested");
      }
    }
    Path program = temp.resolve("Tutorial.java");
    Files.writeString(
        program,
        """
        import cu4j.*;
        import java.util.*;
        import jcuda.driver.*;
        class Tutorial { public static void main(String[] args) { %s } }
        """
            .formatted(body));
    // The checks would print their remarks on NVRTC's signal handlers among the output.
    String output =
        ChildJvm.java("-cp", TestPaths.jar().toString(), program.toString())
            .withoutJniChecks()
            .option("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
            .run()
            .assertSuccess();
    assertThat(expected).isNotEmpty();
    assertThat(output).isEqualToNormalizingNewlines(expected.toString());
  }
}
