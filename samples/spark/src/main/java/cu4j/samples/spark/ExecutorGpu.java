package cu4j.samples.spark;

import cu4j.DeviceInts;
import cu4j.DeviceLongs;
import cu4j.Gpu;
import cu4j.Grid;
import cu4j.Source;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/**
 * One device and its compiled module. Both cost far more than a batch does, so an executor's tasks
 * share them for as long as the executor lives.
 */
final class ExecutorGpu {
  private static final Map<Integer, ExecutorGpu> BY_ORDINAL = new ConcurrentHashMap<>();

  interface Kernels {
    void collatz(Grid grid, int n, DeviceLongs numbers, DeviceInts steps);
  }

  private final Gpu gpu;
  private final Kernels kernels;

  private ExecutorGpu(int ordinal) {
    gpu = Gpu.open(ordinal);
    kernels = gpu.compile(Source.resource(ExecutorGpu.class, "collatz.cu")).bind(Kernels.class);
  }

  /** The device that Spark's scheduler gave the running task. */
  static ExecutorGpu ofThisTask() {
    ResourceInformation assigned = TaskContext.get().resourcesJMap().get("gpu");
    if (assigned == null) {
      throw new IllegalStateException(
          "Spark gave this task no GPU: set spark.executor.resource.gpu.amount and"
              + " spark.task.resource.gpu.amount");
    }
    return BY_ORDINAL.computeIfAbsent(Integer.parseInt(assigned.addresses()[0]), ExecutorGpu::new);
  }

  /** Holds device memory only during the call, so a task that fails leaves none behind. */
  int[] steps(long[] numbers) {
    try (DeviceLongs input = gpu.upload(numbers);
        DeviceInts steps = gpu.ints(numbers.length)) {
      kernels.collatz(Grid.covering(numbers.length), numbers.length, input, steps);
      return steps.toArray();
    }
  }
}
