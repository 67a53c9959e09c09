package cu4j.tests.sweep;

import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_NUM_REGS;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.CUuserObjectRetain_flags.CU_GRAPH_USER_OBJECT_MOVE;
import static jcuda.driver.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuFuncGetAttribute;
import static jcuda.driver.JCudaDriver.cuGraphAddHostNode;
import static jcuda.driver.JCudaDriver.cuGraphAddKernelNode;
import static jcuda.driver.JCudaDriver.cuGraphClone;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphExecHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecUpdate;
import static jcuda.driver.JCudaDriver.cuGraphGetRootNodes;
import static jcuda.driver.JCudaDriver.cuGraphHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithFlags;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuGraphNodeFindInClone;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetDependentNodes;
import static jcuda.driver.JCudaDriver.cuGraphNodeSetEnabled;
import static jcuda.driver.JCudaDriver.cuGraphReleaseUserObject;
import static jcuda.driver.JCudaDriver.cuGraphRetainUserObject;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemFreeAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSize;
import static jcuda.driver.JCudaDriver.cuStreamAddCallback;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuUserObjectCreate;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.faults.Kernels;
import cu4j.tests.support.TestKernels;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmodule;
import jcuda.driver.CUoccupancyB2DSize;
import jcuda.driver.CUstream;
import jcuda.driver.CUuserObject;

/**
 * One thread's seeded sequence of calls that are all legal in C, whatever other threads do. It
 * keeps a model of what its graphs compute and call, and throws on a refusal or a difference.
 */
public final class LegalProgram implements AutoCloseable {
  private static final String SOURCE =
      "extern \"C\" __global__ void add(int *sum, int amount) { atomicAdd(sum, amount); }";
  private static final int MOST_GRAPHS = 3;
  private static final int MOST_EXECUTABLES = 4;

  /** What a launch adds: to the device's sum with a kernel, and to the host's with a callback. */
  private record Amounts(int kernel, int host) {}

  /** A kernel node and a host node. */
  private static final class Graph {
    final CUgraph handle = new CUgraph();
    final CUgraphNode kernelNode = new CUgraphNode();
    final CUgraphNode hostNode = new CUgraphNode();
    Amounts amounts;
    int userObjects;
  }

  private static final class Executable {
    final CUgraphExec handle = new CUgraphExec();
    Graph source;
    Amounts amounts;
    int userObjects;
    boolean enabled = true;
  }

  private final Random random;
  private final CUfunction add;
  private final boolean leavesUserObjects;
  private final CUstream stream = Kernels.newStream();
  private final CUstream capturing = Kernels.newStream();
  private final CUdeviceptr deviceSum = new CUdeviceptr();
  private final AtomicInteger hostSum = new AtomicInteger();
  private final List<Graph> graphs = new ArrayList<>();
  private final List<Executable> executables = new ArrayList<>();
  private final List<Runnable> steps =
      List.of(
          this::replaceGraph,
          this::replaceExecutable,
          this::setGraph,
          this::setExecutable,
          this::setExecutable,
          this::update,
          this::toggle,
          this::launch,
          this::launch,
          this::launch,
          this::queueCallback,
          this::shareUserObject,
          this::useMemoryAndAnEvent,
          this::callFromOccupancy,
          this::check);
  private int expectedOnDevice;
  private int expectedOnHost;

  /** Loads the kernel that programs share, in the current context. */
  public static CUfunction loadKernel() {
    CUmodule module = new CUmodule();
    cuModuleLoadData(module, TestKernels.ptx(SOURCE));
    return Kernels.named(module, "add");
  }

  /** From then on, cu4j gives executables no user objects of its own. */
  public static void makeManyExecutables() {
    var call = new CUDA_HOST_NODE_PARAMS();
    call.fn = unused -> {};
    try (CUgraph graph = new CUgraph()) {
      cuGraphCreate(graph, 0);
      cuGraphAddHostNode(new CUgraphNode(), graph, null, 0, call);
      for (int i = 0; i < 4096; i++) {
        try (CUgraphExec executable = new CUgraphExec()) {
          cuGraphInstantiateWithFlags(executable, graph, 0);
        }
      }
    }
  }

  /**
   * Unless it {@code leavesUserObjects}, it takes each back from its graph at once. Driver 580
   * leaks for an executable that has one, in C too.
   */
  public LegalProgram(long seed, CUfunction add, boolean leavesUserObjects) {
    this.leavesUserObjects = leavesUserObjects;
    // Neighbouring seeds would start alike.
    random = new Random(new Random(seed).nextLong());
    this.add = add;
    cuMemAllocAsync(deviceSum, Integer.BYTES, stream);
    cuMemsetD32Async(deviceSum, 0, 1, stream);
    replaceGraph();
    replaceExecutable();
  }

  public void run(int count) {
    for (int i = 0; i < count; i++) {
      pick(steps).run();
    }
    check();
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private Amounts newAmounts() {
    return new Amounts(random.nextInt(), random.nextInt());
  }

  private CUDA_KERNEL_NODE_PARAMS adding(int amount) {
    var launch = new CUDA_KERNEL_NODE_PARAMS();
    launch.func = add;
    launch.gridDimX = launch.gridDimY = launch.gridDimZ = 1;
    launch.blockDimX = launch.blockDimY = launch.blockDimZ = 1;
    launch.kernelParams = Pointer.to(Pointer.to(deviceSum), Kernels.ints(amount));
    return launch;
  }

  private CUDA_HOST_NODE_PARAMS calling(int amount) {
    var call = new CUDA_HOST_NODE_PARAMS();
    call.fn = given -> hostSum.addAndGet((Integer) given);
    call.userData = amount;
    return call;
  }

  /** An executable outlives its graph, but then has no nodes to name. */
  private void replaceGraph() {
    Graph graph = new Graph();
    graph.amounts = newAmounts();
    switch (random.nextInt(graphs.isEmpty() ? 2 : 3)) {
      case 0 -> build(graph);
      case 1 -> capture(graph);
      default -> copy(pick(graphs), graph);
    }
    graphs.add(graph);
    if (graphs.size() > MOST_GRAPHS) {
      graphs.remove(random.nextInt(graphs.size())).handle.close();
    }
  }

  private void build(Graph graph) {
    cuGraphCreate(graph.handle, 0);
    cuGraphAddKernelNode(graph.kernelNode, graph.handle, null, 0, adding(graph.amounts.kernel));
    CUgraphNode[] after = {graph.kernelNode};
    cuGraphAddHostNode(graph.hostNode, graph.handle, after, 1, calling(graph.amounts.host));
  }

  private void capture(Graph graph) {
    cuStreamBeginCapture(capturing, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    cuLaunchKernel(
        add, 1, 1, 1, 1, 1, 1, 0, capturing, adding(graph.amounts.kernel).kernelParams, null);
    CUDA_HOST_NODE_PARAMS call = calling(graph.amounts.host);
    cuLaunchHostFunc(capturing, call.fn, call.userData);
    cuStreamEndCapture(capturing, graph.handle);
    cuGraphGetRootNodes(graph.handle, new CUgraphNode[] {graph.kernelNode}, new long[] {1});
    cuGraphNodeGetDependentNodes(
        graph.kernelNode, new CUgraphNode[] {graph.hostNode}, new long[] {1});
  }

  private static void copy(Graph original, Graph clone) {
    cuGraphClone(clone.handle, original.handle);
    cuGraphNodeFindInClone(clone.kernelNode, original.kernelNode, clone.handle);
    cuGraphNodeFindInClone(clone.hostNode, original.hostNode, clone.handle);
    clone.amounts = original.amounts;
    clone.userObjects = original.userObjects;
  }

  /** The one that goes may have launches in flight. */
  private void replaceExecutable() {
    Executable executable = new Executable();
    executable.source = pick(graphs);
    executable.amounts = executable.source.amounts;
    executable.userObjects = executable.source.userObjects;
    cuGraphInstantiateWithFlags(executable.handle, executable.source.handle, 0);
    executables.add(executable);
    if (executables.size() > MOST_EXECUTABLES) {
      executables.remove(random.nextInt(executables.size())).handle.close();
    }
  }

  private void setGraph() {
    Graph graph = pick(graphs);
    graph.amounts = newAmounts();
    cuGraphKernelNodeSetParams(graph.kernelNode, adding(graph.amounts.kernel));
    cuGraphHostNodeSetParams(graph.hostNode, calling(graph.amounts.host));
  }

  private void setExecutable() {
    Executable executable = pick(executables);
    Graph source = executable.source;
    if (graphs.contains(source)) {
      Amounts amounts = newAmounts();
      cuGraphExecKernelNodeSetParams(executable.handle, source.kernelNode, adding(amounts.kernel));
      cuGraphExecHostNodeSetParams(executable.handle, source.hostNode, calling(amounts.host));
      executable.amounts = amounts;
    }
  }

  private void update() {
    Executable executable = pick(executables);
    Graph graph = pick(graphs);
    cuGraphExecUpdate(executable.handle, graph.handle, new CUgraphExecUpdateResultInfo());
    executable.amounts = graph.amounts;
    executable.userObjects = graph.userObjects;
  }

  private void toggle() {
    Executable executable = pick(executables);
    if (graphs.contains(executable.source)) {
      executable.enabled = !executable.enabled;
      cuGraphNodeSetEnabled(
          executable.handle, executable.source.kernelNode, executable.enabled ? 1 : 0);
    }
  }

  private void launch() {
    Executable executable = pick(executables);
    cuGraphLaunch(executable.handle, stream);
    expectedOnDevice += executable.enabled ? executable.amounts.kernel : 0;
    expectedOnHost += executable.amounts.host;
  }

  private void queueCallback() {
    int amount = random.nextInt();
    if (random.nextBoolean()) {
      cuLaunchHostFunc(stream, unused -> hostSum.addAndGet(amount), null);
    } else {
      cuStreamAddCallback(stream, (on, status, unused) -> hostSum.addAndGet(amount), null, 0);
    }
    expectedOnHost += amount;
  }

  private void shareUserObject() {
    Graph graph = pick(graphs);
    CUuserObject object = new CUuserObject();
    cuUserObjectCreate(object, null, unused -> {}, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    cuGraphRetainUserObject(graph.handle, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (random.nextBoolean() || !leavesUserObjects) {
      cuGraphReleaseUserObject(graph.handle, object, 1);
    } else {
      graph.userObjects++;
    }
  }

  /** Both go while the work that uses them is only queued. */
  private void useMemoryAndAnEvent() {
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAllocAsync(memory, 256, stream);
    cuMemsetD8Async(memory, (byte) 1, 256, stream);
    cuMemFreeAsync(memory, stream);
    try (CUevent event = new CUevent()) {
      cuEventCreate(event, CU_EVENT_DISABLE_TIMING);
      cuEventRecord(event, stream);
    }
  }

  private void callFromOccupancy() {
    CUoccupancyB2DSize callback =
        threads -> cuFuncGetAttribute(new int[1], CU_FUNC_ATTRIBUTE_NUM_REGS, add);
    cuOccupancyMaxPotentialBlockSize(new int[1], new int[1], add, callback, 0, 64);
  }

  private void check() {
    int[] sum = new int[1];
    cuStreamSynchronize(stream);
    cuMemcpyDtoHAsync(sum, 0, 1, deviceSum, stream);
    assertThat(sum[0]).as("the kernels' sum").isEqualTo(expectedOnDevice);
    assertThat(hostSum.get()).as("the callbacks' sum").isEqualTo(expectedOnHost);
  }

  @Override
  public void close() {
    executables.forEach(executable -> executable.handle.close());
    graphs.forEach(graph -> graph.handle.close());
    cuMemFreeAsync(deviceSum, stream);
    cuStreamSynchronize(stream);
    stream.close();
    capturing.close();
  }

  /**
   * The most that the binding may keep for it while nothing is queued: each graph's callback and
   * user objects, and for an executable its graph's and one callback of its own. {@code
   * afterManyExecutables}, each also has a share of its graph's callback.
   */
  public int mostKept(boolean afterManyExecutables) {
    int callbacks = afterManyExecutables ? 3 : 2;
    return graphs.stream().mapToInt(graph -> 1 + graph.userObjects).sum()
        + executables.stream().mapToInt(executable -> callbacks + executable.userObjects).sum();
  }
}
