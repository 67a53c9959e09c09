package cu4j.internal.memory;

import jcuda.NativePointerObject;
import org.jspecify.annotations.Nullable;

/** Stores the handle that an entry point's quick attempt gives, sooner than JNI could. */
public final class QuickOutputs {
  private record Known(long record, long address) {}

  /** What is given without being owned comes again and again, as the current context does. */
  private static final @Nullable Known[] known = new Known[64];

  private QuickOutputs() {}

  /** Gives the call's code. The outcome is that, or a record under the sign bit. */
  public static int store(@Nullable Object output, long outcome) {
    if (outcome >= Integer.MIN_VALUE || !(output instanceof NativePointerObject target)) {
      return (int) outcome;
    }
    long record = outcome & (Handles.OWNED - 1);
    if ((outcome & Handles.OWNED) != 0) {
      Handles.own(Handles.set(target, Records.addressOf(record), record));
    } else if (Handles.record(target) != record) {
      Handles.set(target, recall(record), record);
    }
    return 0;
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
