package cu4j.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A line of the table.
 *
 * @param entries cu4j's, then the reference if the target needs one, then the peers
 * @param bytes what each thread moves in one operation
 * @param batch the operations that are timed together
 * @param cores the CPUs that the contestants are confined to, or 0 for all
 */
record Row(
    String name,
    Target target,
    List<Entry> entries,
    long bytes,
    int batch,
    int threads,
    int cores,
    Style style,
    List<String> jvmOptions) {

  enum Style {
    /** Steady state, in processes that serve many rows. */
    STEADY,
    /** The same, with fewer rounds. */
    SWEEP,
    /** One operation, in a new process. */
    ONCE,
    /** The same, but mostly spent waiting, so that several can run side by side. */
    WAITING
  }

  static Row of(String name, Target target, Entry... entries) {
    return new Row(name, target, List.of(entries), 0, 1, 1, 0, Style.STEADY, List.of());
  }

  Row withPeers(List<Entry> peers) {
    var all = new ArrayList<>(entries);
    all.addAll(peers);
    return new Row(name, target, all, bytes, batch, threads, cores, style, jvmOptions);
  }

  Row withBytes(long size) {
    return new Row(name, target, entries, size, batch, threads, cores, style, jvmOptions);
  }

  Row withBatch(int size) {
    return new Row(name, target, entries, bytes, size, threads, cores, style, jvmOptions);
  }

  Row withThreads(int count) {
    return new Row(name, target, entries, bytes, batch, count, cores, style, jvmOptions);
  }

  Row withCores(int count) {
    return new Row(name, target, entries, bytes, batch, threads, count, style, jvmOptions);
  }

  Row withStyle(Style other, String... options) {
    return new Row(name, target, entries, bytes, batch, threads, cores, other, List.of(options));
  }

  Entry own() {
    return entries.get(0);
  }

  Optional<Entry> reference() {
    boolean alone = target.kind() == Target.Kind.TIME || target.kind() == Target.Kind.BYTES;
    return alone ? Optional.empty() : Optional.of(entries.get(1));
  }

  List<Entry> peers() {
    return entries.subList(reference().isPresent() ? 2 : 1, entries.size());
  }

  boolean isCopy() {
    return own().work().contains("Copies.");
  }

  boolean needsNewProcess() {
    return style == Style.ONCE || style == Style.WAITING;
  }
}
