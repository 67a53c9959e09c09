package cu4j.internal.memory;

import jcuda.NativePointerObject;
import org.jspecify.annotations.Nullable;

/** Stores the handle that an entry point's quick attempt gives, sooner than JNI could. */
public final class QuickOutputs {
  private record Known(long record, long address) {}

  /** What is given without being owned comes again and again, as the current context does. */
  private static final @Nullable Known[] known = new Known[64];

  private QuickOutputs() {}

  /** Tells whether the attempt succeeded, and so gave 0 or a record under the sign bit. */
  public static boolean store(@Nullable Object output, long outcome) {
    if (outcome >= 0 || !(output instanceof NativePointerObject target)) {
      return outcome == 0;
    }
    long record = outcome & (Handles.OWNED - 1);
    if ((outcome & Handles.OWNED) != 0) {
      Handles.own(Handles.set(target, Records.addressOf(record), record));
    } else if (Handles.record(target) != record) {
      Handles.set(target, recall(record), record);
    }
    return true;
  }

  private static long recall(long record) {
    int slot = (int) record & (known.length - 1);
    Known entry = known[slot];
    if (entry == null || entry.record != record) {
      entry = new Known(record, Records.addressOf(record));
      known[slot] = entry;
    }
    return entry.address;
  }
}
