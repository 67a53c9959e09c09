package cu4j.tests.surface;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every class, member and constant that a program built for JCuda 12.6.0 links against. */
class JCudaSurfaceTest {
  /** Constants for which CUDA 13.0's headers have another value than JCuda. The headers win. */
  private static final List<String> AS_IN_THE_HEADERS =
      List.of(
          "CUDA_VERSION",
          "CUDART_VERSION",
          "cudaDeviceMask",
          "CU_CTX_FLAGS_MASK",
          "CU_MEM_ACCESS_FLAGS_PROT_MAX",
          "CU_MEM_HANDLE_TYPE_MAX",
          "CU_MEM_ALLOCATION_TYPE_MAX",
          "CU_MEM_LOCATION_TYPE_MAX");

  @ParameterizedTest
  @ValueSource(strings = {"driver", "runtime", "jcublas"})
  void theJarHasAllOf(String list) throws Exception {
    List<String> lines = read(list);
    assertThat(lines).hasSizeGreaterThan(500);
    assertThat(differences(lines)).isEmpty();
  }

  @Test
  void theCheckNoticesEachKindOfDifference() throws Exception {
    assertThat(
            differences(
                List.of(
                    "jcuda.Absent class",
                    "jcuda.Pointer interface",
                    "jcuda.Pointer extends java.lang.Number",
                    "jcuda.Pointer new(java.lang.String)",
                    "jcuda.Pointer jcuda.Pointer to(int[])",
                    "jcuda.Pointer long byteOffset",
                    "jcuda.Sizeof static int INT = 5")))
        .hasSize(7);
  }

  private static List<String> differences(List<String> lines) throws IllegalAccessException {
    Map<String, Linkable> classes = new HashMap<>();
    List<String> differences = new ArrayList<>();
    for (String line : lines) {
      String[] sides = line.split(" = ", 2);
      String[] parts = sides[0].split(" ", 2);
      Linkable linkable = classes.computeIfAbsent(parts[0], Linkable::new);
      String name = sides[0].substring(sides[0].lastIndexOf(' ') + 1);
      if (!linkable.has(parts[1])) {
        differences.add("missing: " + line);
      } else if (sides.length == 2
          && linkable.value(parts[1]).equals(sides[1]) == AS_IN_THE_HEADERS.contains(name)) {
        differences.add(line + ", and ours is " + linkable.value(parts[1]));
      }
    }
    return differences;
  }

  private static List<String> read(String list) throws IOException {
    try (InputStream file = Linkable.class.getResourceAsStream("/surface/" + list + ".api")) {
      return new String(file.readAllBytes(), UTF_8)
          .lines()
          .filter(l -> !l.startsWith("#"))
          .toList();
    }
  }
}
