package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithFlags;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeAsync;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;

import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstreamCaptureMode;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/** Short driver calls, written as JCuda programs write them. */
public class Calls extends Trial {
  private static final int MIB = 1 << 20;
  private static final int GRAPH_LAUNCHES = 100;

  private final CUcontext current = new CUcontext();
  final CUgraphExec graph = new CUgraphExec();
  private final Pointer prebuilt = fourArguments(0);
  private final Pointer prebuiltTwelve = twelveArguments(0);
  private boolean captured;

  @Override
  void prepare(String method, ThreadParams thread) {
    captured = method.equals("launchGraph");
    if (captured) {
      captureGraph();
    }
  }

  void captureGraph() {
    var template = new CUgraph();
    cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    launch(GRAPH_LAUNCHES);
    cuStreamEndCapture(stream, template);
    cuGraphInstantiateWithFlags(graph, template, 0);
    cuGraphDestroy(template);
  }

  @Override
  void finish() {
    if (captured) {
      cuGraphExecDestroy(graph);
    }
  }

  private void launch(int count) {
    for (int i = 0; i < count; i++) {
      cuLaunchKernel(Device.EMPTY4, 1, 1, 1, 1, 1, 1, 0, stream, fourArguments(i), null);
    }
  }

  @Benchmark
  public void ctxGetCurrent() {
    for (int i = 0; i < batch; i++) {
      cuCtxGetCurrent(current);
    }
  }

  @Benchmark
  public void eventRecord() {
    for (int i = 0; i < batch; i++) {
      cuEventRecord(event, stream);
    }
  }

  @Benchmark
  public void launch4() {
    launch(batch);
  }

  @Benchmark
  public void launch12() {
    for (int i = 0; i < batch; i++) {
      cuLaunchKernel(Device.EMPTY12, 1, 1, 1, 1, 1, 1, 0, stream, twelveArguments(i), null);
    }
  }

  @Benchmark
  public void launch4Prebuilt() {
    for (int i = 0; i < batch; i++) {
      cuLaunchKernel(Device.EMPTY4, 1, 1, 1, 1, 1, 1, 0, stream, prebuilt, null);
    }
  }

  @Benchmark
  public void launch12Prebuilt() {
    for (int i = 0; i < batch; i++) {
      cuLaunchKernel(Device.EMPTY12, 1, 1, 1, 1, 1, 1, 0, stream, prebuiltTwelve, null);
    }
  }

  @Benchmark
  public void allocate() {
    for (int i = 0; i < batch; i++) {
      var memory = new CUdeviceptr();
      cuMemAlloc(memory, MIB);
      cuMemFree(memory);
    }
  }

  @Benchmark
  public void allocateFromPool() {
    for (int i = 0; i < batch; i++) {
      var memory = new CUdeviceptr();
      cuMemAllocAsync(memory, MIB, stream);
      cuMemFreeAsync(memory, stream);
    }
  }

  @Benchmark
  public void launchGraph() {
    for (int i = 0; i < batch; i++) {
      cuGraphLaunch(graph, stream);
    }
  }
}
