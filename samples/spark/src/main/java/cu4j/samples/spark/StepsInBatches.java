package cu4j.samples.spark;

import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import scala.Tuple2;

/** Pairs each number of a partition with its steps, holding one batch in memory at a time. */
final class StepsInBatches implements Iterator<Tuple2<Long, Integer>> {
  private final ExecutorGpu gpu = ExecutorGpu.ofThisTask();
  private final Iterator<Long> partition;
  private final long[] numbers;
  private int[] steps = {};
  private int position;

  StepsInBatches(Iterator<Long> partition, int batchSize) {
    this.partition = partition;
    this.numbers = new long[batchSize];
  }

  @Override
  public boolean hasNext() {
    return position < steps.length || partition.hasNext();
  }

  @Override
  public Tuple2<Long, Integer> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (position == steps.length) {
      runBatch();
    }
    int row = position++;
    return new Tuple2<>(numbers[row], steps[row]);
  }

  private void runBatch() {
    int count = 0;
    while (count < numbers.length && partition.hasNext()) {
      numbers[count++] = partition.next();
    }
    steps = gpu.steps(count == numbers.length ? numbers : Arrays.copyOf(numbers, count));
    position = 0;
  }
}
