package cu4j.tests.sweep;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cu4j.tests.support.OnDevice;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.*;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/**
 * The simulator survives these mistakes and a real driver does not, so each must be our refusal.
 */
@OnDevice
class RefusalsTest {
  private final Fixtures f = new Fixtures();

  @AfterEach
  void release() {
    f.close();
  }

  private static void assertRefused(String cause, Executable call) {
    String message = assertThrows(CudaException.class, call).getMessage();
    assertTrue(message.contains(cause), message);
  }

  private CUgraphExec instantiate(CUgraph graph) {
    return f.fill(new CUgraphExec(), it -> cuGraphInstantiate(it, graph, 0));
  }

  private CUgraph graph(String name) {
    return f.get(name, CUgraph.class);
  }

  @Test
  void aGraphWhoseEventWasDestroyed() {
    CUgraphExec executable = f.get(CUgraphExec.class);
    CUgraphExec olderForm =
        f.fill(
            new CUgraphExec(),
            it -> cuGraphInstantiate(it, graph("CUgraph"), new CUgraphNode(), null, 0));
    CUgraph clone = graph("fullGraph");
    CUgraph parent = graph("memoryGraph");
    cuGraphAddChildGraphNode(new CUgraphNode(), parent, null, 0, clone);
    f.get(CUevent.class).close();
    String cause = "The CUevent in one of the graph's nodes was destroyed by cuEventDestroy";
    assertRefused(cause, () -> cuGraphLaunch(executable, null));
    assertRefused(cause, () -> instantiate(graph("CUgraph")));
    assertRefused(cause, () -> instantiate(clone));
    assertRefused(cause, () -> instantiate(parent));
    assertRefused(cause, () -> cuGraphLaunch(olderForm, null));
    CUgraphNode node = f.get("recordNode", CUgraphNode.class);
    assertRefused(cause, () -> cuGraphEventRecordNodeGetEvent(node, new CUevent()));
    CUstream stream = f.get(CUstream.class);
    assertRefused(cause, () -> cuStreamBeginCaptureToGraph(stream, clone, null, null, 0, 0));
  }

  @Test
  void theAttributesOfAnUnloadedKernel() {
    CUgraphNode node = f.get("nodeWithoutModule", CUgraphNode.class);
    assertRefused("by cuModuleUnload", () -> cuGraphKernelNodeCopyAttributes(node, node));
  }

  @Test
  void aSemaphoreNodeWithNoSemaphore() {
    var parameters = new CUDA_EXT_SEM_WAIT_NODE_PARAMS();
    parameters.paramsArray =
        new CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS[] {new CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS()};
    parameters.numExtSems = 1;
    assertRefused(
        "extSemArray is an empty CUexternalSemaphore",
        () ->
            cuGraphAddExternalSemaphoresWaitNode(
                new CUgraphNode(), graph("CUgraph"), null, 0, parameters));
  }

  @Test
  void aGraphsMemoryBeforeTheGraphHasRun() {
    CUdeviceptr other = f.get(CUdeviceptr.class);
    CUstream stream = f.get("capturing", CUstream.class);
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAllocAsync(memory, 64, stream);
    cuMemcpyAsync(memory, other, 64, stream);
    CUgraph graph = f.fill(new CUgraph(), it -> cuStreamEndCapture(stream, it));
    assertRefused("src was allocated in a graph", () -> cuMemcpyAsync(other, memory, 64, stream));
    cuGraphLaunch(instantiate(graph), stream);
    cuStreamSynchronize(stream);
    assertEquals(CUresult.CUDA_SUCCESS, cuMemcpy(other, memory, 64));
    cuCtxSynchronize();
    cuMemFree(memory);
    assertRefused("until it is freed", () -> cuMemcpy(other, memory, 64));
  }

  @Test
  void aCapturedGraphWhoseModuleWasUnloaded() {
    CUfunction kernel = f.get(CUfunction.class);
    Pointer arguments = f.get("arguments", Pointer.class);
    CUstream stream = f.get("capturing", CUstream.class);
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, null);
    CUgraphExec executable =
        instantiate(f.fill(new CUgraph(), it -> cuStreamEndCapture(stream, it)));
    f.get(CUmodule.class).close();
    assertRefused("with its CUmodule, by cuModuleUnload", () -> cuGraphLaunch(executable, null));
  }

  @Test
  void butNotOnceTheNodeHasAnotherEvent() {
    CUgraphNode node = f.get("recordNode", CUgraphNode.class);
    CUgraphExec updated = instantiate(graph("CUgraph"));
    CUgraphExec changed = instantiate(graph("CUgraph"));
    CUevent other = f.fill(new CUevent(), it -> cuEventCreate(it, 0));
    cuGraphEventRecordNodeSetEvent(node, other);
    cuGraphExecUpdate(updated, graph("CUgraph"), new CUgraphExecUpdateResultInfo());
    cuGraphExecEventRecordNodeSetEvent(changed, node, other);
    f.get(CUevent.class).close();
    cuGraphLaunch(updated, null);
    cuGraphLaunch(changed, null);
    cuGraphLaunch(instantiate(graph("CUgraph")), null);
    assertEquals(CUresult.CUDA_SUCCESS, cuCtxSynchronize());
  }

  @Test
  void aGraphWhoseMemoryWasFreed() {
    assertRefused(
        "was freed by cuMemFree",
        () -> cuGraphLaunch(f.get("executableWithoutMemory", CUgraphExec.class), null));
    assertRefused(
        "The memory in one of the graph's nodes was freed",
        () -> instantiate(graph("graphWithoutMemory")));
  }

  @Test
  void aReleaseOfReferencesThatTheGraphLacks() {
    CUuserObject object = f.get(CUuserObject.class);
    cuGraphRetainUserObject(graph("CUgraph"), object, 2, 0);
    assertRefused(
        "holds 0 references", () -> cuGraphReleaseUserObject(graph("otherGraph"), object, 1));
    cuGraphReleaseUserObject(graph("fullGraph"), object, 1);
    cuGraphReleaseUserObject(graph("CUgraph"), object, 1);
    assertRefused(
        "holds 1 references", () -> cuGraphReleaseUserObject(graph("CUgraph"), object, 2));
  }

  @Test
  void theSameForAGraphThatIsBeingCaptured() {
    CUuserObject object = f.get(CUuserObject.class);
    CUstream stream = f.get("capturing", CUstream.class);
    CUgraph open = new CUgraph();
    cuStreamGetCaptureInfo(stream, new int[1], null, open, null, null);
    assertRefused("holds 0 references", () -> cuGraphReleaseUserObject(open, object, 1));
    cuGraphRetainUserObject(open, object, 2, 0);
    cuGraphReleaseUserObject(open, object, 1);
    CUgraph graph = f.fill(new CUgraph(), it -> cuStreamEndCapture(stream, it));
    cuGraphReleaseUserObject(graph, object, 1);
    assertRefused("holds 0 references", () -> cuGraphReleaseUserObject(graph, object, 1));
  }

  @Test
  void aGraphAsItsOwnChild() {
    CUgraph graph = graph("CUgraph");
    assertRefused(
        "its own child", () -> cuGraphAddChildGraphNode(new CUgraphNode(), graph, null, 0, graph));
  }

  @Test
  void theGraphOfAFailedCapture() {
    CUgraphNode node = f.get(CUgraphNode.class);
    CUstream stream = f.get(CUstream.class);
    cuStreamBeginCaptureToGraph(
        stream,
        graph("CUgraph"),
        null,
        null,
        0,
        CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED);
    assertRefused(
        "A stream is capturing",
        () ->
            cuStreamBeginCaptureToGraph(CU_STREAM_PER_THREAD, graph("CUgraph"), null, null, 0, 0));
    assertRefused("A stream is capturing", () -> cuGraphDestroyNode(node));
    assertThrows(CudaException.class, () -> cuStreamSynchronize(stream));
    assertThrows(CudaException.class, () -> cuStreamEndCapture(stream, new CUgraph()));
    assertRefused("a cuStreamEndCapture that failed", () -> cuGraphDestroyNode(node));
  }

  @Test
  void aKernelNodeWithNoCurrentContext() {
    CUgraphNode node = f.get("kernelNode", CUgraphNode.class);
    CUDA_KERNEL_NODE_PARAMS parameters = Recipes.struct(CUDA_KERNEL_NODE_PARAMS.class, "", "", f);
    CUcontext context = new CUcontext();
    cuCtxPopCurrent(context);
    assertRefused("needs a current context", () -> cuGraphKernelNodeSetParams(node, parameters));
    cuCtxPushCurrent(context);
  }

  @Test
  void aCopyOfUnmappedAddresses() {
    CUdeviceptr memory = f.get(CUdeviceptr.class);
    assertRefused(
        "cuMemMap has not mapped",
        () -> cuMemcpy(memory, f.get("reserved", CUdeviceptr.class), 64));
    CUDA_MEMCPY2D copy = Recipes.struct(CUDA_MEMCPY2D.class, "", "", f);
    copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_UNIFIED;
    copy.srcDevice = memory.withByteOffset(-1L << 42);
    assertRefused("srcDevice is at offset -", () -> cuMemcpy2D(copy));
  }

  @Test
  void aFillOfEndlessRows() {
    assertRefused(
        "an allocation of 4096 bytes",
        () -> cuMemsetD2D32(f.get(CUdeviceptr.class), 512, 0, 64, -1));
    assertRefused(
        "an allocation of 4096 bytes",
        () ->
            cuMemGetHandleForAddressRange(
                Pointer.to(new int[1]), f.get(CUdeviceptr.class), Long.MIN_VALUE, 1, 0));
    var fill = Recipes.struct(CUDA_MEMSET_NODE_PARAMS.class, "cuGraphAdd", "nodeParams", f);
    fill.height = Long.MIN_VALUE;
    assertRefused(
        "an allocation of 4096 bytes",
        () -> cuGraphMemsetNodeSetParams(f.get("memsetNode", CUgraphNode.class), fill));
  }

  @Test
  void valuesThatTheDriverDoesNotCheck() {
    assertRefused("numbytes is -1", () -> cuParamSetSize(f.get(CUfunction.class), -1));
    assertRefused(
        "no CUfunction_attribute", () -> cuFuncSetAttribute(f.get(CUfunction.class), -1, 0));
    assertRefused(
        "CUmemAttach_flags",
        () -> cuStreamAttachMemAsync(null, f.get("managed", CUdeviceptr.class), 0, 0));
  }
}
