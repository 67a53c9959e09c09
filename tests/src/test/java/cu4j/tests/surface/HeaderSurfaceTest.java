package cu4j.tests.surface;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.TestPaths;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads the headers' text, so that what the generator overlooks is not overlooked here too. */
class HeaderSurfaceTest {
  private static final Pattern DECLARATION =
      Pattern.compile(
          "(?m)^[\\w *]*[ *]((?:cu|nvrtc)[A-Z]\\w+?)(?:_v\\d+)?(?:_pt[sd][sz])?\\s*\\(");

  /** One takes a handle of Windows' WGL; the other is inline C++, and no export of NVRTC. */
  private static final Set<String> UNBOUND = Set.of("cuWGLGetDevice", "nvrtcGetTypeName");

  @ParameterizedTest
  @CsvSource({
    "cuda.h, jcuda.driver.JCudaDriver, 444",
    "cudaGL.h, jcuda.driver.JCudaDriver, 12",
    "cudaProfiler.h, jcuda.driver.JCudaDriver, 3",
    "nvrtc.h, jcuda.nvrtc.JNvrtc, 24"
  })
  void everyFunctionIsBound(String header, Class<?> facade, int atLeast) throws IOException {
    String text = Files.readString(TestPaths.cudaInclude().resolve(header), ISO_8859_1);
    Set<String> functions = new TreeSet<>();
    for (Matcher found = DECLARATION.matcher(withoutComments(text)); found.find(); ) {
      functions.add(found.group(1));
    }
    functions.removeAll(UNBOUND);
    assertThat(functions).hasSizeGreaterThanOrEqualTo(atLeast);
    Stream.of(facade.getMethods()).map(Method::getName).forEach(functions::remove);
    assertThat(functions).as("what %s has and %s lacks", header, facade).isEmpty();
  }

  private static String withoutComments(String text) {
    return text.replaceAll("(?s)/\\*.*?\\*/", "");
  }
}
