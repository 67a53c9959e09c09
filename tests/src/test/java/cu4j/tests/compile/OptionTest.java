package cu4j.tests.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.internal.compile.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OptionTest {
  private static List<String> parse(String... strings) {
    return Option.parse(List.of(strings)).stream().map(Option::toString).toList();
  }

  @Test
  void aFlagAndItsValueMayBeWrittenInEveryWay() {
    for (String[] spelling :
        new String[][] {
          {"-DN=4"},
          {"-D N=4"},
          {"-D", "N=4"},
          {"--define-macro=N=4"},
          {" --define-macro  N=4 ", ""}
        }) {
      assertThat(parse(spelling)).containsExactly("-DN=4");
    }
    assertThat(parse("-maxrregcount 32")).isEqualTo(parse("-maxrregcount", "32"));
    assertThat(parse("-maxrregcount 32")).containsExactly("-maxrregcount=32");
  }

  @Test
  void severalOptionsMayShareAString() {
    assertThat(parse("-O3 -use_fast_math -arch sm_20 -Xptxas -v -DX=a - b"))
        .containsExactly("-O3", "-use_fast_math", "-arch=sm_20", "-Xptxas=-v", "-DX=a - b");
  }

  @Test
  void quotesAndRealFoldersKeepAValueWhole(@TempDir Path temp) throws IOException {
    Path folder = Files.createDirectory(temp.resolve("my -headers; $(x)"));
    assertThat(parse("-I " + folder)).containsExactly("-I" + folder);
    assertThat(parse("-I\"/no -such\" -G")).containsExactly("-I/no -such", "-G");
    assertThat(parse("-DTEXT=\"a -b\"")).containsExactly("-DTEXT=\"a -b\"");
  }

  @Test
  void whatIsNoOptionIsNamed() {
    assertThatThrownBy(() -> parse("fast"))
        .hasMessageContaining("\"fast\" is not a compiler option");
    assertThatThrownBy(() -> parse("-I")).hasMessageContaining("-I needs a value");
  }
}
