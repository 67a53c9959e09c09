package cu4j.tests.support.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A runner that lost failures would make every other test worthless. */
class PassTest {
  @TempDir Path folder;

  private String run(String filter, Duration timeout, boolean skipsFail) throws Exception {
    var printed = new ByteArrayOutputStream();
    Report report = new Report(new PrintStream(printed, true, UTF_8), false, skipsFail);
    Path javaHome = Path.of(System.getProperty("java.home"));
    Pass pass = new Pass("pass", javaHome, null, List.of("!none", filter), timeout, report);
    pass.worker().property("cu4j.test.package", "cu4j.fixtures.runner");
    pass.run(folder.resolve("log"));
    return printed.toString(UTF_8) + report.summary();
  }

  @Test
  void countsEachOutcomeAndOutlivesACrash() throws Exception {
    assertThat(run("Outcomes", Duration.ofMinutes(1), false))
        .contains("Outcomes#b_fails", "on purpose")
        .contains("Outcomes#c_crashes", "exit code 9", "| last words")
        .contains("Outcomes#d_warns", "-Xcheck:jni warned")
        .endsWith("2 passed, 3 failed, 1 skipped");
  }

  @Test
  void failsASkipWhenAskedTo() throws Exception {
    assertThat(run("e_skips", Duration.ofMinutes(1), true))
        .endsWith("0 passed, 1 failed, 0 skipped");
  }

  @Test
  @Tag("slow")
  void stopsAHangAndGoesOn() throws Exception {
    assertThat(run("Hang", Duration.ofSeconds(15), false))
        .contains("Hang#a_hangs", "Stopped after 15 s")
        .endsWith("1 passed, 1 failed, 0 skipped");
  }
}
