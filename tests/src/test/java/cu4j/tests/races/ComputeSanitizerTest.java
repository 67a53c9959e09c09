package cu4j.tests.races;

import static cu4j.tests.support.OutOfScope.TOOLS;
import static java.util.stream.Collectors.toSet;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.TestDevice;
import cu4j.tests.support.TestKernels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The simulator's verdicts beside compute-sanitizer's, on the kinds of mistake that both seek. */
@NotOnSimulator(TOOLS)
class ComputeSanitizerTest {
  private static final Path SANITIZER =
      Path.of(
          System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda"), "bin/compute-sanitizer");
  private static final Pattern BLAMED = Pattern.compile(" at ([a-zA-Z]+\\d)\\+0x");

  private static Map<String, String> simulated;

  /** A report names only the kernel, so each mistake's number becomes a part of that name. */
  static class Sanitized {
    public static void main(String[] arguments) {
      JCudaDriver.setExceptionsEnabled(true);
      TestDevice.makeCurrent();
      String ptx =
          TestKernels.ptx(Scene.source("kernels.cu")).replaceAll("(?m)^\\s*\\.loc\\s.*", "");
      for (int mistake = 0; mistake <= 3; mistake++) {
        String numbered = ptx.replaceAll("\\.entry (\\w+)\\(", ".entry $1" + mistake + "(");
        for (KernelRaceTest.Case each : KernelRaceTest.CASES) {
          if (mistake <= each.reports().size()) {
            new Scene(numbered).launch(each.kernel() + mistake, each.blocks(), 128, mistake);
            cuCtxSynchronize();
          }
        }
      }
      System.out.println("All have run");
    }
  }

  @BeforeAll
  static void simulate() {
    assumeTrue(Files.isExecutable(SANITIZER), "this machine has no compute-sanitizer");
    simulated = Scene.verdictsOf(KernelRaceTest.Checked.class);
  }

  @Test
  void racesInSharedMemory() {
    // It knows no flags or locks, and minds stores of the same value.
    Set<String> correct = Set.of("handOver0", "wideTiles0", "sameValue0");
    compare("racecheck", "race at [^\\n]*shared", correct);
  }

  @Test
  void uninitialisedReadsOfDeviceMemory() {
    // It minds the padding of a struct that is copied whole.
    Set<String> correct = Set.of("padding0");
    compare("initcheck", "uninitialised read at [^\\n]*(device memory|malloc)", correct);
  }

  /** The simulator reports all that the tool blames, except for the given correct kernels. */
  private static void compare(String tool, String kind, Set<String> correct) {
    Set<String> blamed = blamedBy(tool);
    Set<String> ours = simulatorFinds(kind);
    System.out.printf("%s blames %s%nThe simulator blames %s%n", tool, blamed, ours);
    assertThat(blamed).containsAnyElementsOf(ours);
    assertThat(blamed.stream().filter(name -> simulated.get(name).equals(Scene.CLEAN)))
        .isSubsetOf(correct);
  }

  private static Set<String> simulatorFinds(String kind) {
    Pattern pattern = Pattern.compile(kind);
    return new TreeSet<>(
        simulated.keySet().stream().filter(t -> pattern.matcher(simulated.get(t)).find()).toList());
  }

  private static Set<String> blamedBy(String tool) {
    String output =
        ChildJvm.of(Sanitized.class)
            .withoutJniChecks()
            .under(SANITIZER.toString(), "--tool=" + tool, "--print-limit=0", "--show-backtrace=no")
            .run()
            .assertSuccess();
    assertThat(output).contains("All have run");
    return new TreeSet<>(BLAMED.matcher(output).results().map(r -> r.group(1)).collect(toSet()));
  }
}
