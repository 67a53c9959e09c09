package cu4j.internal.memory;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The callbacks and buffers that the driver may still use. It knows them only by id, so a late call
 * finds nothing here rather than a dangling reference.
 */
public final class Kept {
  // The core's ways of tying.
  public static final int UNTIL_OWNER_DIES = 0;
  static final int UNTIL_RUN = 1;
  static final int FOR_USER_OBJECT = 2;

  public record Entry(Object value, @Nullable Object payload, long owner, int how, int holders) {
    private Entry heldBy(int more) {
      return new Entry(value, payload, owner, how, holders + more);
    }
  }

  /** One more holder of another entry. */
  private record Share(long id) {}

  private static final AtomicLong ids = new AtomicLong();
  private static final Map<Long, Entry> entries = new ConcurrentHashMap<>();
  private static final Map<Long, Set<Long>> idsByOwner = new ConcurrentHashMap<>();

  private Kept() {}

  public static long add(Object value, @Nullable Object payload) {
    long id = ids.incrementAndGet();
    entries.put(id, new Entry(value, payload, 0, UNTIL_OWNER_DIES, 1));
    return id;
  }

  /** Gives a second id. The first stays good until both are released. */
  static long share(long id) {
    long second = add(new Share(id), null);
    entries.computeIfPresent(id, (key, entry) -> entry.heldBy(1));
    return second;
  }

  public static void tie(long id, long owner, int how) {
    entries.computeIfPresent(
        id, (key, entry) -> new Entry(entry.value, entry.payload, owner, how, entry.holders));
    if (owner != 0 && how != FOR_USER_OBJECT) {
      idsByOwner.computeIfAbsent(owner, key -> ConcurrentHashMap.newKeySet()).add(id);
    }
  }

  public static @Nullable Entry get(long id) {
    return entries.get(id);
  }

  public static List<Object> valuesOf(long owner) {
    return idsByOwner.getOrDefault(owner, Set.of()).stream()
        .map(entries::get)
        .filter(Objects::nonNull)
        .map(Entry::value)
        .toList();
  }

  public static void release(long id) {
    Entry entry = entries.computeIfPresent(id, (key, held) -> held.heldBy(-1));
    if (entry == null || entry.holders != 0) {
      return;
    }
    entries.remove(id);
    Set<Long> siblings = idsByOwner.get(entry.owner);
    if (siblings != null) {
      siblings.remove(id);
    }
    if (entry.value instanceof Share share) {
      release(share.id);
    }
  }

  static void releaseOwner(long owner) {
    Set<Long> owned = idsByOwner.remove(owner);
    if (owned != null) {
      owned.forEach(Kept::release);
    }
  }

  /** How many are kept, for tests. */
  public static int count() {
    return entries.size();
  }
}
