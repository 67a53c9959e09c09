package cu4j.bench;

import cu4j.bench.Contestant.Sample;
import cu4j.bench.Entry.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Has a row's contestants take turns, so that the machine's drift touches them all alike. */
final class Contest implements AutoCloseable {
  private static final int JIT_WARM_UP_MILLIS = 300;

  private final Options options;
  private final Programs programs;
  private final Map<Program, Contestant> running = new EnumMap<>(Program.class);
  private final Set<Entry> warm = new HashSet<>();
  private int cores;
  private List<String> jvmOptions = List.of();

  Contest(Options options, Programs programs) {
    this.options = options;
    this.programs = programs;
  }

  Outcome run(Row row) {
    var entries = new ArrayList<>(row.entries());
    if (!options.peers()) {
      entries.removeAll(row.peers());
    }
    var samples = new HashMap<Entry, List<Sample>>();
    var failures = new HashMap<Entry, String>();
    for (int round = 0; round < rounds(row); round++) {
      for (Entry entry : List.copyOf(entries)) {
        try {
          Sample sample = turn(row, entry);
          samples.computeIfAbsent(entry, unused -> new ArrayList<>()).add(sample);
        } catch (IOException e) {
          failures.put(entry, String.valueOf(e.getMessage()));
          samples.remove(entry);
          entries.remove(entry);
        }
      }
      // No ratio hangs on the peers, so they sit out the later rounds.
      if (2 * (round + 1) >= options.rounds() - 1) {
        entries.removeAll(row.peers());
      }
      Collections.reverse(entries);
    }
    return new Outcome(row, samples, failures);
  }

  private int rounds(Row row) {
    return switch (row.style()) {
      case STEADY -> options.rounds();
      case SWEEP -> (options.rounds() + 1) / (row.bytes() >= Units.GIB ? 4 : 2) | 1;
      case ONCE, WAITING -> (options.rounds() + 1) / 4 | 1;
    };
  }

  private Sample turn(Row row, Entry entry) throws IOException {
    if (row.needsNewProcess()) {
      try (var contestant = new Contestant(programs.command(entry.program(), row))) {
        int warmUp = entry.program() == Program.C ? 0 : JIT_WARM_UP_MILLIS;
        return contestant.measure(row, entry.work(), warmUp, 0);
      }
    }
    if (row.cores() != cores || !row.jvmOptions().equals(jvmOptions)) {
      close();
      cores = row.cores();
      jvmOptions = row.jvmOptions();
    }
    Contestant contestant = running.get(entry.program());
    if (contestant == null || !contestant.isAlive()) {
      contestant = new Contestant(programs.command(entry.program(), row));
      running.put(entry.program(), contestant);
    }
    boolean cold = warm.add(entry) && entry.program() != Program.C;
    int warmUp = cold ? Math.max(JIT_WARM_UP_MILLIS, options.millis()) : options.millis();
    return contestant.measure(row, entry.work(), warmUp, options.millis());
  }

  @Override
  public void close() {
    running.values().parallelStream().forEach(Contestant::close);
    running.clear();
    warm.clear();
  }
}
