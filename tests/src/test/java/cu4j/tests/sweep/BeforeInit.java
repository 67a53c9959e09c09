package cu4j.tests.sweep;

import cu4j.tests.sweep.Progress.Counter;
import java.io.IOException;
import java.util.regex.Pattern;

/** Calls each of the driver's functions in a process that has not called {@code cuInit}. */
final class BeforeInit extends Child {
  private static final Pattern NEEDS_INIT = Pattern.compile("^JCudaDriver\\.cu(?!Init|Checkpoint)");

  private final World nothing =
      new World() {
        @Override
        Object live(String name) {
          return name.startsWith("ptx") || name.equals("Pointer") ? super.live(name) : null;
        }
      };

  private BeforeInit(String[] arguments) throws IOException, ClassNotFoundException {
    super(arguments);
  }

  public static void main(String[] arguments) throws Exception {
    BeforeInit calls = new BeforeInit(arguments);
    calls.run(calls.targets.size());
  }

  @Override
  void runUnit(int unit, int firstStep) {
    Target target = targets.get(unit);
    if (target.matches(NEEDS_INIT)) {
      progress.count(Counter.METHODS);
      progress.announce(target.signature());
      Object[] values = target.slots().stream().map(it -> Values.ordinary(it, nothing)).toArray();
      judge(target.signature(), Outcome.of(target, values));
    }
  }
}
