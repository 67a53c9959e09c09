package cu4j.tests.races;

import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.SimulatorOnly;
import cu4j.tests.support.TestKernels;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Correct kernels are clean, and each mistake that is seeded into one is found. */
@SimulatorOnly
class KernelRaceTest {
  private static final String RACE = "There is a race at ";
  private static final String UNWRITTEN = "There is an uninitialised read at ";
  private static final String GLOBAL = "of an allocation (device memory, 131072 bytes)";
  private static final int REPEATS = 5;

  /** For each mistake, from 1 on, the parts of its report with | between them. */
  record Case(String kernel, int blocks, List<String> reports) {
    Case(String kernel, int blocks, String... reports) {
      this(kernel, blocks, List.of(reports));
    }
  }

  static final List<Case> CASES =
      List.of(
          new Case("reverse", 4, RACE + "|shared variable tile|__syncthreads()"),
          new Case("tiles", 4, RACE + "|dynamic shared memory, window"),
          new Case("tree", 4, RACE + "|sums", RACE + "|__syncwarp()", UNWRITTEN + "|sums"),
          new Case("shuffled", 4, UNWRITTEN + "|shared variable partial"),
          new Case(
              "total",
              4,
              RACE + "offset 12 " + GLOBAL + "|argument 2|atomicAdd",
              RACE + "|block (0, 0, 0)|block (1, 0, 0)|Blocks run in any order",
              UNWRITTEN + "offset 0 " + GLOBAL + "|argument 3|atomically|cuMemsetD8"),
          new Case("histogram", 4, UNWRITTEN + "|bins", RACE + "|bins", RACE + "|bins"),
          new Case(
              "lastThreadReads", 2, RACE + "|variable sum", RACE + "|thread (127, 0, 0) reads"),
          new Case("stencil", 4, RACE + "offset 508 |thread (127, 0, 0) writes|block (1, 0, 0)"),
          new Case(
              "farApart",
              100,
              RACE
                  + "offset 520 |block (1, 0, 0), thread (2, 0, 0)|block (99, 0, 0), thread (5, 0,"
                  + " 0)"),
          new Case("sameValue", 4, RACE + "|found", RACE + "|found"),
          new Case("bytes", 4, RACE + "offset 0 of the shared variable letters"),
          new Case("copies", 4, UNWRITTEN + "offset 0 " + GLOBAL),
          new Case("steers", 4, UNWRITTEN + "offset 4 " + GLOBAL),
          new Case("accumulates", 4, UNWRITTEN + "|running"),
          new Case("padding", 4),
          new Case("paddingInParts", 4),
          new Case("vectors", 4, UNWRITTEN + "offset 508 of the shared variable quads"),
          new Case("compareAndSwap", 4),
          new Case("tickets", 100),
          new Case(
              "lastBlock", 8, RACE + "|argument 1", RACE + "|argument 1", RACE + "|argument 1"),
          new Case("locked", 4, RACE + "offset 4 "),
          new Case("chain", 8, RACE + "|argument 1"),
          new Case("handOver", 2, RACE + "|message"),
          new Case("phases", 4, RACE + "|argument 1", RACE + "|argument 1"),
          new Case("producers", 2, RACE + "|slots"),
          new Case("smallTiles", 2, RACE + "|lanes"),
          new Case("wideTiles", 2, RACE + "|halves"),
          new Case("asyncCopy", 2, RACE + "|staged", UNWRITTEN + "|staged"),
          new Case("heap", 3, RACE + "|malloc", UNWRITTEN + "|malloc|block (1, 0, 0)"),
          new Case("variable", 2, RACE + "|variable calls"));

  private static Map<String, String> verdicts;

  static class Checked {
    public static void main(String[] arguments) {
      String ptx = TestKernels.ptx(Scene.source("kernels.cu"));
      for (Case each : CASES) {
        for (int i = 0; i <= each.reports().size(); i++) {
          int mistake = i;
          Scene.play(
              each.kernel() + mistake,
              ptx,
              scene -> scene.launch(each.kernel(), each.blocks(), 128, mistake));
        }
      }
      for (int i = 0; i < REPEATS; i++) {
        Scene.play("again" + i, ptx, scene -> scene.launch("farApart", 100, 128, 1));
      }
      String debug = TestKernels.ptx(Scene.source("kernels.cu"), "-G");
      kernels()
          .forEach(
              kernel ->
                  Scene.play(kernel + " -G", debug, scene -> scene.launch(kernel, 4, 128, 0)));
      String cub = TestKernels.ptx(Scene.source("cub.cu"));
      Scene.play("cub128", cub, scene -> scene.launch("cub128", 2, 128, 0));
      Scene.play("cub100", cub, scene -> scene.launch("cub100", 2, 100, 0));
    }
  }

  @BeforeAll
  static void run() {
    verdicts = Scene.verdictsOf(Checked.class);
  }

  static Stream<String> kernels() {
    return CASES.stream().map(Case::kernel);
  }

  static Stream<Arguments> mistakes() {
    return CASES.stream()
        .flatMap(
            each ->
                IntStream.range(0, each.reports().size())
                    .mapToObj(i -> Arguments.of(each.kernel(), i + 1, each.reports().get(i))));
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void aCorrectKernelIsClean(String kernel) {
    assertThat(verdicts.get(kernel + 0)).isEqualTo(Scene.CLEAN);
    assertThat(verdicts.get(kernel + " -G")).isEqualTo(Scene.CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cub128", "cub100"})
  void cubIsClean(String kernel) {
    assertThat(verdicts.get(kernel)).isEqualTo(Scene.CLEAN);
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsFound(String kernel, int mistake, String parts) {
    assertThat(verdicts.get(kernel + mistake))
        .contains("In kernel " + kernel + ", block (")
        .contains(parts.split("\\|", -1));
  }

  @Test
  void aReportNamesTheSourceLines() {
    assertThat(verdicts.get("reverse1"))
        .contains(at("the write of reverse"), at("the read of reverse"));
    assertThat(verdicts.get("accumulates1")).contains(at("the first read of accumulates"));
  }

  @Test
  void aReportIsAlwaysTheSame() {
    for (int i = 0; i < REPEATS; i++) {
      assertThat(verdicts.get("again" + i)).isEqualTo(verdicts.get("farApart1"));
    }
  }

  private static String at(String comment) {
    long before =
        Scene.source("kernels.cu").lines().takeWhile(line -> !line.endsWith(comment)).count();
    return "test.cu:" + (before + 1) + " ";
  }
}
