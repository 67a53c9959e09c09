package cu4j.internal;

import jcuda.driver.CUcontext;
import org.jspecify.annotations.Nullable;

/** The fast way through cuCtxGetCurrent: one native call that gives a primitive. */
final class CurrentContext {
  private static final @Nullable Known[] known = new Known[64];

  private record Known(long record, long address) {}

  private CurrentContext() {}

  /** False where the general entry point must answer: no context, a foreign one or a mistake. */
  static boolean copyTo(@Nullable CUcontext target) {
    long record = target == null ? 0 : Core.currentContext();
    if (target == null || record == 0) {
      return false;
    }
    int slot = (int) record & (known.length - 1);
    Known context = known[slot];
    if (context == null || context.record != record) {
      HandleFacts facts = HandleFacts.of(record);
      if (facts == null) {
        return false;
      }
      context = new Known(record, facts.address());
      known[slot] = context;
    }
    Handles.set(target, context.address, record);
    return true;
  }
}
