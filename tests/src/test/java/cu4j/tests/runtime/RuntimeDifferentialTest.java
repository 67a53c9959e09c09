package cu4j.tests.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.OutOfScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** jcuda.runtime gives the codes and values that NVIDIA's libcudart gave for the same calls. */
@OnDevice
class RuntimeDifferentialTest {
  @ParameterizedTest
  @ValueSource(strings = {"memory", "copies", "arrays", "streams"})
  void answersAsLibcudartDoes(String script) throws Exception {
    JCuda.cudaGetLastError();
    compare(script, ScriptRunner.answered(script));
    JCuda.cudaGetLastError();
  }

  @Test
  @NotOnSimulator(OutOfScope.TEXTURES)
  void answersAboutTexturesAsLibcudartDoes() throws Exception {
    answersAsLibcudartDoes("textures");
  }

  /** These start with no context, and reset it or lose it. */
  @ParameterizedTest
  @ValueSource(strings = {"devices", "properties", "errors"})
  void aFreshProcessAnswersAsLibcudartDoes(String script) throws IOException {
    String output = ChildJvm.of(ScriptRunner.class, script).run().assertSuccess();
    compare(script, output.lines().filter(line -> line.contains(" =>")).toList());
  }

  private static void compare(String script, List<String> actual) throws IOException {
    List<String> expected = ScriptRunner.recorded(script);
    assertThat(actual).isNotEmpty().hasSameSizeAs(expected);
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < expected.size(); i++) {
      if (!actual.get(i).equals(expected.get(i))) {
        differences.add(
            "\ncommand " + (i + 1) + ": " + actual.get(i) + ", and libcudart: " + expected.get(i));
      }
    }
    assertThat(differences).isEmpty();
  }
}
