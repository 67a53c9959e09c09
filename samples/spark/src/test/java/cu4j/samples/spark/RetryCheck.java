package cu4j.samples.spark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** A Spark job in which every other task fails once, in the middle of a batch. */
public final class RetryCheck {
  private static final int N = 8000;
  private static final int PARTITIONS = 8;
  // Leaves each partition a short last batch.
  private static final int BATCH_SIZE = 300;

  record Row(long number, int steps, int attempt, long process, int gpu) implements Serializable {}

  private RetryCheck() {}

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("RetryCheck").getOrCreate();
    List<Row> rows;
    try {
      rows =
          Collatz.withSteps(spark.range(1, N + 1, 1, PARTITIONS), BATCH_SIZE)
              .javaRDD()
              .map(RetryCheck::observe)
              .collect();
    } finally {
      spark.stop();
    }
    List<Long> numbers = rows.stream().map(Row::number).toList();
    require(
        numbers.equals(LongStream.rangeClosed(1, N).boxed().toList()), "each number comes once");
    require(
        rows.stream().allMatch(row -> row.steps() == Collatz.stepsOnCpu(row.number())),
        "the steps equal the CPU's");
    require(
        rows.stream().filter(row -> row.attempt() == 1).count() == N / 2,
        "half of the rows come from a second attempt");
    Map<Long, Set<Integer>> gpus =
        rows.stream().collect(groupingBy(Row::process, mapping(Row::gpu, toSet())));
    require(
        gpus.size() == 2 && !gpus.containsKey(ProcessHandle.current().pid()),
        "two executor JVMs did the work: " + gpus);
    require(
        gpus.values().stream().allMatch(opened -> opened.size() == 1),
        "each executor opened its GPU once: " + gpus);
  }

  private static Row observe(Tuple2<Long, Integer> pair) {
    TaskContext task = TaskContext.get();
    boolean halfway = pair._1() % (N / PARTITIONS) == N / PARTITIONS / 2;
    if (halfway && task.partitionId() % 2 == 0 && task.attemptNumber() == 0) {
      throw new IllegalStateException("This attempt fails on purpose");
    }
    return new Row(
        pair._1(),
        pair._2(),
        task.attemptNumber(),
        ProcessHandle.current().pid(),
        System.identityHashCode(ExecutorGpu.ofThisTask()));
  }

  private static void require(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("Not true: " + claim);
    }
  }
}
