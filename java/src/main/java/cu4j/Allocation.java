package cu4j;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;

import cu4j.internal.driver.Driver;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jcuda.driver.CUdeviceptr;
import org.jspecify.annotations.Nullable;

/** The memory behind a buffer and its slices, and the work that has been queued on it. */
final class Allocation {
  /** Whose the memory is. */
  enum Origin {
    OURS,
    WRAPPED,
    /** A module's variable. Kernels reach it without being passed it, on any stream. */
    GLOBAL
  }

  final GpuContext context;
  final CUdeviceptr base;
  final long bytes;
  final Memory memory;
  final Origin origin;
  final Uses uses;
  final Lifetime lifetime;

  /** The number of the latest {@link Step.Batch} to hold it. Another thread's may replace it. */
  long batch;

  /** What lets the program reach the memory from the host at any time, as a segment does. */
  interface Loan {
    /** False while a call elsewhere is using it. */
    boolean tryEnd();
  }

  private volatile @Nullable Loan loan;

  private Allocation(
      Point allocated,
      CUdeviceptr base,
      long bytes,
      Memory memory,
      Origin origin,
      Consumer<Allocation> release) {
    context = allocated.timeline().context;
    this.base = base;
    this.bytes = bytes;
    this.memory = memory;
    this.origin = origin;
    uses = new Uses(allocated);
    uses.unseen = origin == Origin.WRAPPED;
    lifetime =
        context.children.add(
            () -> "A buffer of " + bytes + " bytes",
            origin != Origin.GLOBAL,
            () -> {
              Loan lent = loan;
              if (lent != null) {
                PlatformThreads.pollUntil(lent::tryEnd);
              }
              if (isShared()) {
                context.lent.remove(this);
              }
              release.accept(this);
            });
  }

  /** Allocates memory that holds whatever was there before. */
  static Allocation create(Operation operation, long bytes, Memory memory) {
    GpuContext context = operation.stream.context;
    Point none = new Point(operation.timeline, 0);
    if (bytes == 0) {
      return new Allocation(none, new CUdeviceptr(), 0, memory, Origin.OURS, nothing -> {});
    }
    if (memory != Memory.DEVICE || !context.pool.exists()) {
      CUdeviceptr base = context.hostPool.take(bytes, memory);
      return new Allocation(none, base, bytes, memory, Origin.OURS, Allocation::waitAndRelease);
    }
    Spares.Block block = context.pool.take(operation, bytes);
    Point after = block.after();
    Point allocated = after != null && after.timeline() == operation.timeline ? after : none;
    return new Allocation(
        allocated, block.base(), bytes, memory, Origin.OURS, Allocation::releaseInStreamOrder);
  }

  /** Wraps memory that belongs to someone else, who may free it once this is closed. */
  static Allocation borrow(GpuStream stream, CUdeviceptr base, long bytes) {
    return new Allocation(
        stream.timeline.latest(),
        base,
        bytes,
        Memory.DEVICE,
        Origin.WRAPPED,
        allocation -> allocation.afterUses(() -> {}));
  }

  /** Wraps a module's variable, and holds the module open until the work on it is done. */
  static Allocation ofGlobal(GpuStream stream, CUdeviceptr base, long bytes, Lifetime module) {
    module.enter();
    return new Allocation(
        stream.timeline.latest(),
        base,
        bytes,
        Memory.DEVICE,
        Origin.GLOBAL,
        allocation -> allocation.afterUses(module::exit));
  }

  long address() {
    return Addresses.of(base);
  }

  /** Whether other code has its address, and so may use it unseen or even have freed it. */
  boolean isShared() {
    return uses.unseen;
  }

  /** Whether every use of it comes through an operation. */
  boolean isTracked() {
    return !uses.unseen && origin == Origin.OURS;
  }

  /** Gets ready for other code to use the memory. It may wait, so in no context. */
  void share() {
    if (!uses.unseen) {
      if (bytes > 0) {
        context.lent.add(this);
      }
      uses.unseen = true;
    }
    uses.awaitUploads();
  }

  /** Gives the loan that ends before the memory goes. The caller holds the memory open. */
  synchronized Loan loan(Supplier<Loan> first) {
    Loan lent = loan;
    if (lent == null) {
      lent = first.get();
      loan = lent;
    }
    return lent;
  }

  /** Whether {@code base.getByteBuffer} reaches the memory, at any time that it is idle. */
  boolean isHostAccessible() {
    if (bytes == 0 || memory != Memory.MANAGED) {
      return bytes > 0 && memory == Memory.PINNED;
    }
    // Where this is false, as on Windows, the host dies if it touches any while any kernel runs.
    int[] concurrent = new int[1];
    Driver.cuDeviceGetAttribute(
        concurrent, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, context.device);
    return concurrent[0] != 0;
  }

  /** The ends of all the work that may be using the memory. */
  List<Point> pending() {
    return origin == Origin.GLOBAL ? context.everything() : uses.pending();
  }

  private void afterUses(Runnable release) {
    context.waitAndRelease(() -> pending().forEach(Point::await), release);
  }

  private void waitAndRelease() {
    afterUses(() -> context.hostPool.release(base, bytes, memory, isShared()));
  }

  private void releaseInStreamOrder() {
    List<Point> pending = uses.pending();
    if (isShared()) {
      context.pool.releaseLent(base, bytes, pending);
      return;
    }
    // A kernel may have stored the address for later ones, which costs this stream nothing to
    // allow.
    Timeline closer = context.scope().stream().timeline;
    Point latest = closer.latest();
    if (!latest.isDone() && uses.include(closer)) {
      pending.removeIf(point -> point.timeline() == closer);
      pending.add(latest);
    }
    context.pool.release(base, bytes, pending);
  }
}
