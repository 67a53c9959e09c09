package cu4j;

import cu4j.internal.driver.KernelLayout;
import cu4j.internal.driver.LaunchTape;
import cu4j.internal.error.HeldBack;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One call of {@link GpuLoop#step}, which collects the launches made in the scope that it had. */
final class Step extends HeldBack {
  /** Holds what the launches on the tape use until they are sent. */
  static final class Batch extends Operation {
    private static final AtomicLong made = new AtomicLong();

    private final long number = made.incrementAndGet();
    private final List<Allocation> allocations = new ArrayList<>();
    private @Nullable GpuModule latestModule;

    private Batch(Scope scope) {
      super(scope, scope.stream());
    }

    @Override
    void use(Allocation allocation) {
      if (allocation.batch == number) {
        allocation.lifetime.checkOpen();
      } else {
        hold(allocation.lifetime);
        allocations.add(allocation);
        allocation.batch = number;
      }
    }

    @Override
    void use(GpuModule module) {
      if (module == latestModule) {
        module.lifetime.checkOpen();
      } else {
        hold(module.lifetime);
        latestModule = module;
      }
    }
  }

  final LaunchTape tape;
  private final Scope scope;
  private final long number;
  private @Nullable Batch batch;

  Step(Scope scope, LaunchTape tape, long number) {
    this.scope = scope;
    this.tape = tape;
    this.number = number;
  }

  /** Gives the step that collects the calling thread's launches in that scope. */
  @SuppressWarnings("ReferenceEquality")
  static @Nullable Step collecting(Scope scope) {
    return current() instanceof Step step && step.scope == scope ? step : null;
  }

  /** Makes room on the tape for a launch, and gives what is to hold its arguments. */
  Batch batchFor(KernelLayout layout) {
    scope.stream().context.lifetime.checkOpen();
    if (!tape.hasRoomFor(layout)) {
      sendNow();
    }
    if (batch == null) {
      batch = new Batch(scope);
    }
    return batch;
  }

  boolean isUnsent(Batch given) {
    return batch == given;
  }

  @Override
  protected void send() {
    Batch sent = batch;
    if (sent == null) {
      return;
    }
    batch = null;
    try (sent;
        Operation operation = new Operation(scope, scope.stream())) {
      if (!tape.isEmpty()) {
        operation.queue(
            stream -> {
              for (Allocation allocation : sent.allocations) {
                operation.useHeld(allocation);
              }
              tape.send(number, stream);
            });
      }
    } finally {
      tape.clear();
    }
  }
}
