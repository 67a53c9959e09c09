package cu4j.internal;

import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/** The fast way through cuMemAllocAsync, since Java fills an object sooner than JNI can. */
final class PoolMemory {
  private PoolMemory() {}

  /** False where the general entry point must answer: in a capture, or after a failure. */
  static boolean allocate(@Nullable CUdeviceptr target, long bytes, @Nullable CUstream stream) {
    if (target == null || Leaks.TRACKED) {
      return false;
    }
    long record = Core.allocateFromPool(bytes, Handles.address(stream), Handles.record(stream));
    if (record != 0) {
      Handles.own(Handles.set(target, Core.addressOf(record), record));
    }
    return record != 0;
  }
}
