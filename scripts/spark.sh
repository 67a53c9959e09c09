# shellcheck shell=bash disable=SC2154
# `./dev test --spark`: submits the Spark sample to a cluster of two executor JVMs on this machine.

spark_home=$PWD/samples/spark/target

build_spark_sample() {
  build
  say "Building samples/spark"
  maven package -DskipTests -Dcu4j.quick -Dcu4j.natives=none --activate-profiles spark \
    --also-make --projects samples/spark
}

# spark_submit CLASS JAR [ARGS]: what Spark's script of that name does, which Maven does not carry.
spark_submit() {
  local class=$1 words
  shift
  export SPARK_HOME=$spark_home SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1
  # Reaches the discovery script and the executors alike.
  export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 ${driver:+-Dcu4j.driver=$driver} -Dcu4j.nvrtc=$nvrtc"
  mapfile -d '' words < <(
    java -cp "$SPARK_HOME/jars/*" org.apache.spark.launcher.Main org.apache.spark.deploy.SparkSubmit \
      --master 'local-cluster[2,2,1024]' \
      --conf spark.ui.enabled=false \
      --conf spark.master.rest.enabled=false \
      --conf spark.scheduler.minRegisteredResourcesRatio=1 \
      --conf spark.scheduler.maxRegisteredResourcesWaitingTime=300s \
      --conf spark.cores.max=4 \
      --conf spark.worker.resource.gpu.amount=1 \
      --conf spark.worker.resource.gpu.discoveryScript="$SPARK_HOME/find-gpus" \
      --conf spark.executor.resource.gpu.amount=1 \
      --conf spark.task.resource.gpu.amount=0.5 \
      --jars "$SPARK_HOME/cu4j.jar,$SPARK_HOME/cu4j-spark-sample.jar" \
      --class "cu4j.samples.spark.$class" "$@" 2>/dev/null | tail -n +2
  )
  ((${#words[@]})) || fail "Spark's launcher gave no command."
  timeout 600 "${words[@]}" >"$SPARK_HOME/$class.log" 2>&1 || {
    grep -vE ' INFO |^\s+at ' "$SPARK_HOME/$class.log" | tail -n 30
    fail "the whole log is $SPARK_HOME/$class.log."
  }
}

test_spark() {
  build_spark_sample
  choose_driver
  cp build/dist/cu4j.jar samples/spark/find-gpus "$spark_home/"
  touch "$spark_home/RELEASE"
  jar --create --file "$spark_home/checks.jar" -C "$spark_home/test-classes" .
  check 'the Spark sample' spark_submit Collatz "$spark_home/cu4j-spark-sample.jar" 10000
  check 'Spark tasks that fail and are retried' spark_submit RetryCheck "$spark_home/checks.jar"
}
