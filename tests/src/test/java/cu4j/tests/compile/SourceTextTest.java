package cu4j.tests.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.internal.compile.SourceText;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTextTest {
  private static final String CLEAN = "// café\n#define A \\\n  1\n__global__ void k() {}\n";

  @TempDir Path temp;

  private String read(byte[] bytes) throws IOException {
    return SourceText.read(Files.write(temp.resolve("k.cu"), bytes)).text();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void everyEncodingAndLineEndingGivesTheCleanText(String encoding) throws IOException {
    for (String mark : List.of("", "\uFEFF")) {
      for (String ending : List.of("\n", "\r\n", "\r", "\r\r\n")) {
        for (String tail : List.of("", "\0", "\u001A")) {
          String saved = mark + CLEAN.replace("\n", ending) + tail;
          assertThat(read(saved.getBytes(Charset.forName(encoding)))).isEqualTo(CLEAN);
          assertThat(SourceText.of(saved, "k.cu").text()).isEqualTo(CLEAN);
        }
      }
    }
  }

  @Test
  void aSingleByteCodePageIsRead() throws IOException {
    assertThat(read(CLEAN.getBytes(ISO_8859_1))).isEqualTo(CLEAN);
  }

  @Test
  void whatIsNoSourceIsNamedWithItsPath() {
    Path file = temp.resolve("k.cu");
    assertThatThrownBy(() -> SourceText.read(file)).hasMessage("There is no file " + file);
    assertThatThrownBy(() -> SourceText.read(temp)).hasMessageContaining(temp + " is a folder");
    assertThatThrownBy(() -> read(new byte[0])).hasMessageContaining(file + " is empty");
    assertThatThrownBy(() -> read(new byte[] {0x7F, 'E', 'L', 'F', 2, 0, 0, 1}))
        .hasMessageContaining(file + " is not CUDA source");
    assertThatThrownBy(() -> SourceText.read(getClass(), "absent.cu"))
        .hasMessageContaining("/cu4j/tests/compile/absent.cu");
  }

  @Test
  void aFileAboveTheLimitIsRefusedUnread() throws IOException {
    Path file = temp.resolve("huge.cu");
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength((1L << 30) + 1);
    }
    assertThatThrownBy(() -> SourceText.read(file)).hasMessageContaining("limit of 1 GiB");
  }
}
