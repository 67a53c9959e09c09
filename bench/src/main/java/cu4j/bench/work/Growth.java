package cu4j.bench.work;

import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.CUuserObjectRetain_flags.CU_GRAPH_USER_OBJECT_MOVE;
import static jcuda.driver.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuGraphAddHostNode;
import static jcuda.driver.JCudaDriver.cuGraphAddKernelNode;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphInstantiateWithFlags;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuGraphReleaseUserObject;
import static jcuda.driver.JCudaDriver.cuGraphRetainUserObject;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAllocFromPoolAsync;
import static jcuda.driver.JCudaDriver.cuMemPoolCreate;
import static jcuda.driver.JCudaDriver.cuMemPoolDestroy;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamBeginCaptureToGraph;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuUserObjectCreate;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUstream;
import jcuda.driver.CUuserObject;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/** Calls whose cost must not grow with what else exists. {@link #bytes} is how many there are. */
public class Growth extends Trial {
  private static final CUhostFn NOTHING = data -> {};

  private final CUgraph graph = new CUgraph();
  private final CUgraphExec executable = new CUgraphExec();
  private final List<CUgraphNode> nodes = new ArrayList<>();
  private final List<CUuserObject> userObjects = new ArrayList<>();
  private final List<Runnable> endings = new ArrayList<>();
  private int stamp;

  @Override
  void prepare(String method, ThreadParams thread) {
    switch (method) {
      case "afterThreads" -> startThreads().run();
      case "besideThreads" -> endings.add(startThreads());
      case "besideEvents" -> repeat(() -> endings.add(newEvent()::close));
      case "setKernelNodes", "launchAfterDestroy" -> makeChain(true);
      case "setHostNodes", "frame" -> makeChain(false);
      case "besideCaptures" -> repeat(this::openCapture);
      case "besidePools" -> repeat(this::destroyPoolWithMemory);
      case "shareUserObjects" -> {
        cuGraphCreate(graph, 0);
        repeat(this::addUserObject);
      }
      default -> {}
    }
  }

  @Override
  void finish() {
    endings.forEach(Runnable::run);
    executable.close();
    graph.close();
  }

  private void repeat(Runnable step) {
    for (long i = 0; i < bytes; i++) {
      step.run();
    }
  }

  /** Gives what ends them. */
  private Runnable startThreads() {
    var entered = new Phaser((int) bytes + 1);
    var released = new CompletableFuture<Boolean>();
    List<Thread> threads = new ArrayList<>();
    Runnable idle =
        () -> {
          Device.enter();
          entered.arrive();
          released.join();
        };
    repeat(() -> threads.add(new Thread(idle)));
    threads.forEach(Thread::start);
    entered.arriveAndAwaitAdvance();
    return () -> {
      released.complete(true);
      threads.forEach(Growth::awaitEnd);
    };
  }

  private static void awaitEnd(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static CUevent newEvent() {
    var made = new CUevent();
    cuEventCreate(made, CU_EVENT_DISABLE_TIMING);
    return made;
  }

  private void destroyEvents() {
    for (int i = 0; i < batch; i++) {
      cuEventDestroy(newEvent());
    }
  }

  @Benchmark
  public void afterThreads() {
    destroyEvents();
  }

  @Benchmark
  public void besideThreads() {
    destroyEvents();
  }

  @Benchmark
  public void besideEvents() {
    destroyEvents();
  }

  private CUDA_KERNEL_NODE_PARAMS nextLaunch() {
    var launch = new CUDA_KERNEL_NODE_PARAMS();
    launch.func = Device.EMPTY4;
    launch.gridDimX = launch.gridDimY = launch.gridDimZ = 1;
    launch.blockDimX = launch.blockDimY = launch.blockDimZ = 1;
    launch.kernelParams = fourArguments(stamp++);
    return launch;
  }

  private static CUDA_HOST_NODE_PARAMS calling(Object data) {
    var call = new CUDA_HOST_NODE_PARAMS();
    call.fn = NOTHING;
    call.userData = data;
    return call;
  }

  private void makeChain(boolean ofKernels) {
    cuGraphCreate(graph, 0);
    CUDA_KERNEL_NODE_PARAMS launch = nextLaunch();
    CUgraphNode[] last = {};
    for (long i = 0; i < bytes; i++) {
      var node = new CUgraphNode();
      if (ofKernels) {
        cuGraphAddKernelNode(node, graph, last, last.length, launch);
      } else {
        cuGraphAddHostNode(node, graph, last, last.length, calling(node));
      }
      nodes.add(node);
      last = new CUgraphNode[] {node};
    }
    cuGraphInstantiateWithFlags(executable, graph, 0);
  }

  @Benchmark
  public void setKernelNodes() {
    CUDA_KERNEL_NODE_PARAMS launch = nextLaunch();
    for (CUgraphNode node : nodes) {
      cuGraphExecKernelNodeSetParams(executable, node, launch);
    }
  }

  @Benchmark
  public void setHostNodes() {
    for (CUgraphNode node : nodes) {
      cuGraphExecHostNodeSetParams(executable, node, calling(node));
    }
  }

  @Benchmark
  public void frame() {
    setHostNodes();
    cuGraphLaunch(executable, stream);
    cuStreamSynchronize(stream);
  }

  @Benchmark
  public void launchAfterDestroy() {
    cuEventDestroy(newEvent());
    cuGraphLaunch(executable, stream);
  }

  @Benchmark
  public void captureIntoGraph() {
    cuGraphCreate(graph, 0);
    for (long i = 0; i < bytes; i++) {
      cuStreamBeginCaptureToGraph(stream, graph, null, null, 0, CU_STREAM_CAPTURE_MODE_RELAXED);
      cuLaunchKernel(Device.EMPTY4, 1, 1, 1, 1, 1, 1, 0, stream, fourArguments(0), null);
      cuStreamEndCapture(stream, graph);
    }
    cuGraphDestroy(graph);
  }

  private static void endCapture(CUstream capturing) {
    var captured = new CUgraph();
    cuStreamEndCapture(capturing, captured);
    cuGraphDestroy(captured);
  }

  private void openCapture() {
    var capturing = new CUstream();
    cuStreamCreate(capturing, CU_STREAM_NON_BLOCKING);
    cuStreamBeginCapture(capturing, CU_STREAM_CAPTURE_MODE_RELAXED);
    endings.add(() -> endCapture(capturing));
    endings.add(capturing::close);
  }

  @Benchmark
  public void besideCaptures() {
    for (int i = 0; i < batch; i++) {
      cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
      endCapture(stream);
    }
  }

  private void addUserObject() {
    var object = new CUuserObject();
    cuUserObjectCreate(object, null, NOTHING, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    userObjects.add(object);
  }

  @Benchmark
  public void shareUserObjects() {
    for (CUuserObject object : userObjects) {
      cuGraphRetainUserObject(graph, object, 1, 0);
      cuGraphReleaseUserObject(graph, object, 1);
    }
  }

  private static CUmemoryPool newPool() {
    var properties = new CUmemPoolProps();
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = new CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0);
    var pool = new CUmemoryPool();
    cuMemPoolCreate(pool, properties);
    return pool;
  }

  private void destroyPoolWithMemory() {
    var memory = new CUdeviceptr();
    try (CUmemoryPool pool = newPool()) {
      cuMemAllocFromPoolAsync(memory, 1, pool, stream);
    }
    endings.add(memory::close);
  }

  @Benchmark
  public void besidePools() {
    for (int i = 0; i < batch; i++) {
      cuMemPoolDestroy(newPool());
    }
  }
}
