package cu4j.samples.spark;

import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Counts the Collatz steps of 1 to N on a cluster's GPUs, and checks them against the CPU. */
public final class Collatz {
  static final Encoder<Tuple2<Long, Integer>> PAIRS =
      Encoders.tuple(Encoders.LONG(), Encoders.INT());

  private static final int BATCH_SIZE = 1 << 20;

  private Collatz() {}

  public static void main(String[] args) {
    long n = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;
    SparkSession spark = SparkSession.builder().appName("Collatz").getOrCreate();
    try {
      FilterFunction<Tuple2<Long, Integer>> isRight = pair -> pair._2() == stepsOnCpu(pair._1());
      long right = withSteps(spark.range(1, n + 1), BATCH_SIZE).filter(isRight).count();
      if (right != n) {
        throw new IllegalStateException("Only " + right + " of " + n + " results equal the CPU's");
      }
      System.out.println("collatz: " + n + " results equal the CPU's");
    } finally {
      spark.stop();
    }
  }

  /** Pairs each number with its steps, by one kernel launch for each batch of a partition. */
  static Dataset<Tuple2<Long, Integer>> withSteps(Dataset<Long> numbers, int batchSize) {
    MapPartitionsFunction<Long, Tuple2<Long, Integer>> onGpu =
        partition -> new StepsInBatches(partition, batchSize);
    return numbers.mapPartitions(onGpu, PAIRS);
  }

  static int stepsOnCpu(long number) {
    int steps = 0;
    for (long x = number; x > 1; steps++) {
      x = x % 2 == 0 ? x / 2 : 3 * x + 1;
    }
    return steps;
  }
}
