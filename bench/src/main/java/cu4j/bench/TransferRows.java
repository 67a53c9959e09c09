package cu4j.bench;

import static cu4j.bench.Entry.c;
import static cu4j.bench.Entry.cu4j;
import static cu4j.bench.Target.rateRatio;
import static cu4j.bench.Target.timeRatio;
import static cu4j.bench.Units.GIB;
import static cu4j.bench.Units.MIB;

import cu4j.bench.Row.Style;
import cu4j.bench.Target.Kind;
import java.util.ArrayList;
import java.util.List;

/** Files, 16-bit floats, and copies on a busy machine. */
final class TransferRows {
  private static final Target LINK = rateRatio(0.8);
  private static final long WEIGHTS_BYTES = 4292 * MIB;

  private TransferRows() {}

  static List<Row> all() {
    var rows = new ArrayList<Row>();
    rows.add(againstPinned("file up 1 GiB", "fileUp", "pinnedUp").withPeers(noGpu("readFile")));
    rows.add(
        againstPinned("file up 4.5 GB", "fileUp", "pinnedUp")
            .withBytes(WEIGHTS_BYTES)
            .withPeers(noGpu("readFile")));
    rows.add(
        againstPinned("file down 1 GiB", "fileDown", "pinnedDown").withPeers(noGpu("writeFile")));
    rows.add(againstPinned("mapped file up 1 GiB", "mappedUp", "pinnedUp"));
    if (Runtime.version().feature() >= 22) {
      rows.add(
          againstPinned("mapped segment up 4.5 GB", "segmentUp", "pinnedUp")
              .withBytes(WEIGHTS_BYTES));
    }
    rows.add(againstPinned("ByteBuffer up 1 GiB", "bufferUp", "pinnedUp"));
    rows.add(againstPinned("ByteBuffer down 1 GiB", "bufferDown", "pinnedDown"));
    for (long bytes : List.of(MIB, 256 * MIB)) {
      rows.add(againstFloats("halves", bytes));
      rows.add(againstFloats("bfloats", bytes));
    }
    // The middle time of a batch stands for the mean of its copies.
    rows.add(busy("mean", timeRatio(1.2)).withBatch(50));
    rows.add(busy("slowest 1%", new Target(Kind.SLOW_RATIO, 2)));
    return rows;
  }

  private static Row againstPinned(String name, String work, String reference) {
    return Row.of(name, LINK, cu4j("FileCopies." + work), c(reference).labelled("C pinned"))
        .withBytes(GIB)
        .withStyle(Style.SWEEP);
  }

  private static List<Entry> noGpu(String work) {
    return List.of(c(work).labelled("C with no GPU"));
  }

  private static Row againstFloats(String format, long bytes) {
    return Row.of(
            format + " up, from " + Units.size(bytes) + " of floats",
            timeRatio(1),
            cu4j("Halves." + format),
            cu4j("Halves.floats").labelled("as floats"))
        .withBytes(bytes)
        .withStyle(Style.SWEEP);
  }

  private static Row busy(String figure, Target target) {
    return Row.of(
            "down 2 MiB on busy cores, " + figure,
            target,
            cu4j("BusyCores.down"),
            cu4j("BusyCores.directDown").labelled("driver's copy"))
        .withBytes(2 * MIB);
  }
}
