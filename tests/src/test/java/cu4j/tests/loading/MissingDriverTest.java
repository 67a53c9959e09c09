package cu4j.tests.loading;

import static cu4j.tests.loading.Probe.ailing;
import static cu4j.tests.loading.Probe.child;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.Sanitizer;
import cu4j.tests.support.TestPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without a working driver, classes still load and {@code cuInit} says what is missing. */
class MissingDriverTest {
  private static ChildJvm probe() {
    return child("classes", "available", "init");
  }

  private static void assertUnavailable(ChildJvm probe, String... facts) {
    assertThat(probe.run().assertSuccess())
        .contains("classes: Pointer", "available: false", "init threw: ")
        .contains(facts);
  }

  @Test
  void theSystemsDriverIsUsedOrReportedMissing() {
    String output = child("DRIVER", "init").property("cu4j.driver", null).run().assertSuccess();
    if (output.contains("DRIVER: /")) {
      assertThat(output).contains("libcuda.so").doesNotContain("simulator");
    } else {
      assertThat(output.substring(output.indexOf("init threw: ")))
          .contains("No usable NVIDIA driver", "libcuda.so.1", "-Dcu4j.driver=simulator");
    }
  }

  @Test
  void aChosenDriverThatIsMissingIsNotReplaced() {
    assertUnavailable(
        probe().property("cu4j.driver", "/no/such/libcuda.so"),
        "-Dcu4j.driver=/no/such/libcuda.so",
        "no such file");
  }

  @Test
  void aLibraryThatIsNoDriver() {
    String other = TestPaths.library("cu4j-foreign").toString();
    assertUnavailable(probe().property("cu4j.driver", other), other, "cuGetProcAddress");
  }

  @Test
  void noGpu() {
    assertUnavailable(ailing(probe(), CUresult.CUDA_ERROR_NO_DEVICE), "finds no GPU");
    assertUnavailable(
        ailing(probe(), CUresult.CUDA_ERROR_NO_DEVICE).env("CUDA_VISIBLE_DEVICES", "7"),
        "CUDA_VISIBLE_DEVICES=\"7\"");
  }

  @Test
  void theToolkitsStub() {
    assertUnavailable(
        ailing(probe(), CUresult.CUDA_ERROR_STUB_LIBRARY),
        "CUDA_ERROR_STUB_LIBRARY",
        "libcu4j-ailing-driver.so is the CUDA Toolkit's stub");
  }

  @Test
  void macOs() {
    assertUnavailable(probe().property("os.name", "Mac OS X"), "does not run on macOS");
  }

  @Test
  void anotherProcessor() {
    assertUnavailable(probe().property("os.arch", "s390x"), "no native library for linux-s390x");
  }

  @Test
  void aMissingFunctionFailsAloneWithItsVersion() {
    assertThat(ailing(child("init", "context id", "count"), 0).run().assertSuccess())
        .contains("init: 0", "context id threw: ", "cuCtxGetId", "12.0", "count: 1");
  }

  @Test
  void theSimulatorsDeviceCountIsChecked() {
    String property = "cu4j.simulator.devices";
    assertThat(child("init", "count").property(property, "3").run().assertSuccess())
        .contains("count: 3");
    assertUnavailable(probe().property(property, "two"), property, "\"two\"");
  }

  @Test
  void tooLittleAddressSpace(@TempDir Path home) throws IOException {
    Sanitizer.assumeAbsent("a process with limited address space");
    Path java = Files.createDirectory(home.resolve("bin")).resolve("java");
    Files.writeString(
        java,
        "#!/bin/sh\nulimit -v 8388608\nexec '%s/bin/java' \"$@\"\n"
            .formatted(System.getProperty("java.home")));
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
    assertUnavailable(
        ailing(probe(), 0).javaHome(home).option("-Xmx256m").env("MALLOC_ARENA_MAX", "2"),
        "CUDA_ERROR_OUT_OF_MEMORY",
        "limit of 8.0 GiB",
        "GiB reserved by the JVM",
        "-Xmx");
  }
}
