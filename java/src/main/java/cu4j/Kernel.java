package cu4j;

import static cu4j.internal.error.Failures.require;
import static java.util.Objects.requireNonNull;
import static jcuda.driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
import static jcuda.driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
import static jcuda.driver.CUresult.CUDA_SUCCESS;

import cu4j.Grid.Extent;
import cu4j.internal.driver.ArgumentBlock;
import cu4j.internal.driver.KernelLayout;
import cu4j.internal.driver.LaunchTape;
import cu4j.internal.error.HeldBack;
import cu4j.internal.kernel.KernelFinder.Found;
import cu4j.internal.kernel.Signature;
import cu4j.internal.kernel.ValueType;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlaunchAttribute;
import jcuda.driver.CUlaunchConfig;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/**
 * One kernel, for quick use. {@link GpuModule#bind} checks once, and lets javac check each call.
 *
 * <p>An argument is a primitive value, a {@link DeviceBuffer} or a {@link jcuda.driver.CUdeviceptr}
 * for a pointer, or a record of those for a struct, with a field for each of its values.
 */
public final class Kernel {
  /** Names the kernel behind a method of a bound interface, where the method's name cannot. */
  @Documented
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  public @interface Name {
    /**
     * Names the kernel.
     *
     * @return a name as {@link GpuModule#kernel} takes it, such as {@code sum<float, 256>}
     */
    String value();
  }

  private static final int NOT_TRIED = -1;

  final Signature signature;
  private final GpuModule module;
  private final CUfunction function;
  private final KernelLayout layout;
  private final Occupancy occupancy;
  private final Structs structs;

  Kernel(GpuModule module, Found found) {
    this.module = module;
    function = found.function();
    signature = found.signature();
    layout = KernelLayout.of(function);
    occupancy = new Occupancy(function, module.context);
    structs = new Structs(module, signature);
  }

  /**
   * Checks the arguments against the kernel, and queues a launch on the current stream. An integer
   * goes to an integer parameter of any size that holds its value.
   *
   * @param grid the launch's shape
   * @param arguments one for each of the kernel's parameters
   * @throws IllegalArgumentException if they do not fit the kernel
   */
  public void launch(Grid grid, Object... arguments) {
    Object[] values = requireNonNull(arguments, "arguments").clone();
    ArgumentType[] types = new ArgumentType[values.length];
    for (int i = 0; i < values.length; i++) {
      types[i] = ArgumentType.ofValue(present(values[i], i), signature.parameter(i));
    }
    fit(types);
    launch(grid, types, values, 0);
  }

  /**
   * Gives this kernel to {@code jcuda.*} calls.
   *
   * @return a handle that is valid until the module is closed
   */
  public CUfunction handle() {
    return Addresses.alias(new CUfunction(), function, module.context, module.lifetime);
  }

  @Override
  public String toString() {
    return signature.toString();
  }

  /**
   * Checks the types, and changes those of records to the layouts of their structs.
   *
   * @throws IllegalArgumentException if they do not fit the kernel
   */
  void fit(ArgumentType[] types) {
    boolean rightCount =
        signature.parameter(types.length) == null
            && (types.length == 0 || signature.parameter(types.length - 1) != null);
    for (int i = 0; rightCount && i < types.length; i++) {
      types[i] = structs.fit(i, types[i]);
    }
    String mismatch = signature.mismatch(ArgumentType.describe(types));
    if (mismatch != null) {
      throw new IllegalArgumentException(mismatch);
    }
  }

  /** Launches with the values from index {@code first} on, whose types have been checked. */
  void launch(Grid grid, ArgumentType[] types, Object[] values, int first) {
    requireNonNull(grid, "grid");
    Scope scope = module.context.scope();
    Step step = Step.collecting(scope);
    if (step == null || !collect(step, grid, types, values, first)) {
      HeldBack.sendNow();
      launchNow(scope, grid, types, values, first);
    }
  }

  /** Returns false for a launch that needs the driver now, if only to say what is wrong with it. */
  private boolean collect(Step step, Grid grid, ArgumentType[] types, Object[] values, int first) {
    if (!grid.isPlain() || !LaunchTape.takes(layout)) {
      return false;
    }
    Step.Batch batch = step.batchFor(layout);
    batch.use(module);
    ArgumentBlock block = ArgumentBlock.acquire(layout);
    try {
      put(batch, block, types, values, first);
      // A record's accessor may have used the GPU, and so have sent the batch.
      return step.isUnsent(batch) && (grid.isEmpty() || addTo(step.tape, block, grid));
    } finally {
      block.release();
    }
  }

  private boolean addTo(LaunchTape tape, ArgumentBlock block, Grid grid) {
    occupancy.allowSharedBytes(grid.sharedBytes);
    Extent threads = grid.threadsFor(occupancy);
    Extent blocks = grid.blocksFor(occupancy, threads);
    if (!Grid.isWithinLimits(blocks, threads, occupancy)
        || occupancy.needsClusters()
        || !block.isLive()) {
      return false;
    }
    tape.add(
        function,
        (int) blocks.x(),
        (int) blocks.y(),
        (int) blocks.z(),
        (int) threads.x(),
        (int) threads.y(),
        (int) threads.z(),
        grid.sharedBytes,
        block);
    return true;
  }

  private void launchNow(Scope scope, Grid grid, ArgumentType[] types, Object[] values, int first) {
    GpuContext context = module.context;
    boolean needsNoSwitch =
        context.launchesNeedNoSwitch
            && scope.capture() == null
            && scope.stream().namesItsContext()
            && grid.isPlain();
    int direct = needsNoSwitch ? launchDirectly(scope, grid, types, values, first) : NOT_TRIED;
    if (direct == CUDA_SUCCESS) {
      return;
    }
    // Only in its context can a failure be explained.
    try (Operation operation = Operation.recordable(context)) {
      operation.queue(target -> require(launch(operation, target, grid, types, values, first)));
    }
    if (direct != NOT_TRIED) {
      context.launchesNeedNoSwitch = false;
    }
  }

  /** Does what Operation.queue does, with no switch of context. NOT_TRIED if anything is closed. */
  private int launchDirectly(
      Scope scope, Grid grid, ArgumentType[] types, Object[] values, int first) {
    Timeline.Route route = scope.stream().timeline.route;
    Lifetime[] lifetimes = lifetimes(route, values, first);
    int slot = LaunchHolds.publish(lifetimes);
    if (slot == LaunchHolds.NO_SLOT) {
      try (Holds holds = new Holds()) {
        return holds.tryHoldAll(lifetimes)
            ? launchHeld(scope, route, grid, types, values, first)
            : NOT_TRIED;
      }
    }
    try {
      return LaunchHolds.areOpen(lifetimes)
          ? launchHeld(scope, route, grid, types, values, first)
          : NOT_TRIED;
    } finally {
      LaunchHolds.withdraw(slot, lifetimes);
    }
  }

  private int launchHeld(
      Scope scope,
      Timeline.Route route,
      Grid grid,
      ArgumentType[] types,
      Object[] values,
      int first) {
    Timeline timeline = scope.stream().timeline;
    timeline.markIfDue();
    ArgumentBlock block = acquireBlock(types);
    Operation forUnusual = null;
    try {
      for (int i = 0; i < types.length; i++) {
        Object value = present(values[first + i], i);
        if (!types[i].tryPut(timeline, block, i, value)) {
          if (forUnusual == null) {
            forUnusual = Operation.joining(scope, route);
          }
          types[i].put(forUnusual, block, i, 0, value);
        }
      }
      return launch(block, grid, route.raw());
    } finally {
      block.release();
      stampBuffers(timeline, values, first);
      if (forUnusual != null) {
        forUnusual.endWork();
        forUnusual.close();
      }
    }
  }

  private static void stampBuffers(Timeline timeline, Object[] values, int first) {
    long epoch = timeline.noteWork();
    for (int i = first; i < values.length; i++) {
      if (values[i] instanceof DeviceBuffer<?> buffer) {
        buffer.allocation.uses.stamp(timeline, epoch);
      }
    }
  }

  /** Lists what a launch holds, but for the buffers inside records. */
  private Lifetime[] lifetimes(Timeline.Route route, Object[] values, int first) {
    int count = 3;
    for (int i = first; i < values.length; i++) {
      count += values[i] instanceof DeviceBuffer ? 1 : 0;
    }
    Lifetime[] lifetimes = new Lifetime[count];
    lifetimes[0] = module.context.lifetime;
    lifetimes[1] = route.lifetime();
    lifetimes[2] = module.lifetime;
    for (int i = first, next = 3; i < values.length; i++) {
      if (values[i] instanceof DeviceBuffer<?> buffer) {
        lifetimes[next++] = buffer.allocationOn(module.context).lifetime;
      }
    }
    return lifetimes;
  }

  private int launch(
      Operation operation,
      CUstream stream,
      Grid grid,
      ArgumentType[] types,
      Object[] values,
      int first) {
    operation.use(module);
    ArgumentBlock block = acquireBlock(types);
    try {
      put(operation, block, types, values, first);
      return launch(block, grid, stream);
    } finally {
      block.release();
    }
  }

  private void put(
      Operation operation, ArgumentBlock block, ArgumentType[] types, Object[] values, int first) {
    for (int i = 0; i < types.length; i++) {
      types[i].put(operation, block, i, 0, present(values[first + i], i));
    }
  }

  private ArgumentBlock acquireBlock(ArgumentType[] types) {
    return ArgumentBlock.acquire(layout.isKnown() ? layout : assumeLayout(types));
  }

  /** A driver before CUDA 12.4 tells nothing about a cubin's parameters. */
  private KernelLayout assumeLayout(ArgumentType[] types) {
    int[] sizes = ArgumentType.describe(types).stream().mapToInt(ValueType::size).toArray();
    return KernelLayout.assumed(layout.name(), sizes);
  }

  private Object present(@Nullable Object value, int index) {
    if (value == null) {
      throw new NullPointerException(
          "Argument "
              + index
              + " of "
              + signature
              + " is null. An empty buffer is a null pointer.");
    }
    return value;
  }

  private int launch(ArgumentBlock block, Grid grid, CUstream stream) {
    if (grid.isEmpty()) {
      return CUDA_SUCCESS;
    }
    occupancy.allowSharedBytes(grid.sharedBytes);
    Extent threads = grid.threadsFor(occupancy);
    Extent blocks = grid.blocksFor(occupancy, threads);
    if (!grid.isPlain()) {
      return block.launchEx(configuration(grid, blocks, threads, stream), function);
    }
    return block.launch(
        function,
        (int) blocks.x(),
        (int) blocks.y(),
        (int) blocks.z(),
        (int) threads.x(),
        (int) threads.y(),
        (int) threads.z(),
        grid.sharedBytes,
        stream);
  }

  private static CUlaunchConfig configuration(
      Grid grid, Extent blocks, Extent threads, CUstream stream) {
    List<CUlaunchAttribute> attributes = new ArrayList<>();
    if (grid.cluster != null) {
      CUlaunchAttribute cluster = new CUlaunchAttribute();
      cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      cluster.value.clusterDim_x = (int) grid.cluster.x();
      cluster.value.clusterDim_y = (int) grid.cluster.y();
      cluster.value.clusterDim_z = (int) grid.cluster.z();
      attributes.add(cluster);
    }
    if (grid.cooperative) {
      CUlaunchAttribute cooperative = new CUlaunchAttribute();
      cooperative.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      cooperative.value.cooperative = 1;
      attributes.add(cooperative);
    }
    CUlaunchConfig config = new CUlaunchConfig();
    config.gridDimX = (int) blocks.x();
    config.gridDimY = (int) blocks.y();
    config.gridDimZ = (int) blocks.z();
    config.blockDimX = (int) threads.x();
    config.blockDimY = (int) threads.y();
    config.blockDimZ = (int) threads.z();
    config.sharedMemBytes = grid.sharedBytes;
    config.hStream = stream;
    config.attrs = attributes.toArray(CUlaunchAttribute[]::new);
    config.numAttrs = attributes.size();
    return config;
  }
}
