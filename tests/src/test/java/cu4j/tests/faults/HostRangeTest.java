package cu4j.tests.faults;

import static cu4j.tests.faults.Refusals.assertMistake;
import static cu4j.tests.faults.Refusals.assertNullRefused;
import static cu4j.tests.faults.Refusals.assertRefused;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;
import static jcuda.driver.JCudaDriver.cuArray3DCreate;
import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuGraphAddEmptyNode;
import static jcuda.driver.JCudaDriver.cuGraphGetNodes;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpy2DAsync;
import static jcuda.driver.JCudaDriver.cuMemcpy3D;
import static jcuda.driver.JCudaDriver.cuMemcpy3DAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoAAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuPointerGetAttribute;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmodule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A range that does not fit its memory is refused, and nothing changes on either side. */
@OnDevice
class HostRangeTest {
  private final int[] host = new int[16];
  private CUdeviceptr device;

  @BeforeEach
  void allocate() {
    device = new CUdeviceptr();
    cuMemAlloc(device, 1024);
    cuMemsetD32(device, 7, 256);
  }

  @AfterEach
  void nothingHasChanged() {
    assertThat(host).containsOnly(0);
    assertThat(Kernels.download(device, 256)).containsOnly(7);
    device.close();
  }

  static CUDA_MEMCPY2D rows(CUdeviceptr from, Pointer to, long width, long height, long pitch) {
    var copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = from;
    copy.srcPitch = width;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = to;
    copy.dstPitch = pitch;
    copy.WidthInBytes = width;
    copy.Height = height;
    return copy;
  }

  /** Layers of 2 rows of 16 bytes. */
  static CUDA_MEMCPY3D layers(Pointer from, CUdeviceptr to, long depth) {
    var copy = new CUDA_MEMCPY3D();
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = from;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = to;
    copy.WidthInBytes = copy.srcPitch = copy.dstPitch = 16;
    copy.Height = copy.srcHeight = copy.dstHeight = 2;
    copy.Depth = depth;
    return copy;
  }

  @Test
  void sixtyFourMebibytesIntoSixteenFloats() {
    try (CUdeviceptr large = new CUdeviceptr()) {
      cuMemAlloc(large, 64 << 20);
      assertMistake(
          () -> cuMemcpyDtoH(Pointer.to(new float[16]), large, 64 << 20),
          "cuMemcpyDtoH",
          "dstHost holds 64 bytes",
          "needs 67108864");
    }
  }

  @Test
  void everyLinearCopyChecksEverySortOfHostMemory() {
    try (CUdeviceptr pinned = new CUdeviceptr();
        CUarray array = new CUarray()) {
      cuMemAllocHost(pinned, 64);
      cuArray3DCreate(array, HandleKind.square());
      Map<String, BiConsumer<Pointer, Long>> copies =
          Map.of(
              "cuMemcpyHtoD: srcHost", (p, n) -> cuMemcpyHtoD(device, p, n),
              "cuMemcpyDtoH: dstHost", (p, n) -> cuMemcpyDtoH(p, device, n),
              "cuMemcpyHtoDAsync: srcHost", (p, n) -> cuMemcpyHtoDAsync(device, p, n, null),
              "cuMemcpyDtoHAsync: dstHost", (p, n) -> cuMemcpyDtoHAsync(p, device, n, null),
              "cuMemcpyHtoA: srcHost", (p, n) -> cuMemcpyHtoA(array, 0, p, n),
              "cuMemcpyAtoH: dstHost", (p, n) -> cuMemcpyAtoH(p, array, 0, n),
              "cuMemcpyHtoAAsync: srcHost", (p, n) -> cuMemcpyHtoAAsync(array, 0, p, n, null),
              "cuMemcpyAtoHAsync: dstHost", (p, n) -> cuMemcpyAtoHAsync(p, array, 0, n, null));
      Pointer direct = Pointer.to(ByteBuffer.allocateDirect(64).asFloatBuffer());
      for (Pointer memory : List.of(Pointer.to(host), direct, pinned, Pointer.to(new Pointer[8]))) {
        copies.forEach(
            (start, copy) -> {
              assertMistake(() -> copy.accept(memory, 65L), start + " holds 64 bytes", "needs 65");
              assertMistake(
                  () -> copy.accept(memory.withByteOffset(60), 8L), start, "8 from offset 60");
              assertMistake(() -> copy.accept(memory.withByteOffset(-4), 4L), start, "offset -4");
            });
      }
    }
  }

  @Test
  void negativeAndOverflowingSizes() {
    Pointer memory = Pointer.to(host);
    assertRefused(CUDA_ERROR_INVALID_VALUE, () -> cuMemcpyDtoH(memory, device, -4), "-4 bytes");
    assertMistake(
        () -> cuMemHostRegister(Pointer.to(ByteBuffer.allocateDirect(8)), -4, 0), "negative", "-4");
    assertMistake(() -> cuMemcpyDtoH(memory.withByteOffset(Long.MAX_VALUE), device, 8), "holds 64");
    assertMistake(() -> cuMemcpy2D(rows(device, memory, 4, 5, 1L << 62)), "dstHost", "overflows");
    assertRefused(CUDA_ERROR_OUT_OF_MEMORY, () -> cuMemAlloc(new CUdeviceptr(), -4), "size is -4");
    assertRefused(CUDA_ERROR_INVALID_VALUE, () -> cuMemAlloc(new CUdeviceptr(), 0), "size is 0");
  }

  @Test
  void pitchedExtents() {
    Pointer memory = Pointer.to(host);
    assertMistake(
        () -> cuMemcpy2D(rows(device, memory, 8, 3, 32)),
        "cuMemcpy2D: dstHost holds 64",
        "needs 72");
    CUDA_MEMCPY2D shifted = rows(device, memory, 8, 2, 32);
    shifted.dstXInBytes = 4;
    shifted.dstY = 1;
    assertMistake(() -> cuMemcpy2DAsync(shifted, null), "holds 64", "needs 76");
    assertMistake(
        () -> cuMemcpy3D(layers(memory, device, 3)), "cuMemcpy3D: srcHost holds 64", "needs 96");
    CUDA_MEMCPY3D deeper = layers(memory, device, 2);
    deeper.srcZ = 2;
    assertMistake(() -> cuMemcpy3DAsync(deeper, null), "holds 64", "needs 128");
  }

  @Test
  void aReadOnlyBufferIsOnlyRead() {
    Pointer readOnly = Pointer.to(ByteBuffer.allocateDirect(64).asReadOnlyBuffer());
    assertMistake(() -> cuMemcpyDtoH(readOnly, device, 4), "dstHost is a read-only buffer");
    assertMistake(
        () -> cuMemcpy2D(rows(device, readOnly, 4, 1, 4)), "dstHost is a read-only buffer");
    try (CUdeviceptr target = Kernels.upload(1)) {
      cuMemcpyHtoD(target, readOnly, 4);
      assertThat(Kernels.download(target, 1)).containsExactly(0);
    }
  }

  @Test
  void outArraysAndCounts() {
    assertMistake(
        () -> cuDeviceGetCount(new int[0]), "cuDeviceGetCount: count has 0 elements", "needs 1");
    assertMistake(
        () -> cuDeviceGetName(new byte[8], 256, TestDevice.device()),
        "name has 8 elements",
        "needs 256");
    assertMistake(
        () -> cuPointerGetAttribute(Kernels.ints(0), CU_POINTER_ATTRIBUTE_RANGE_SIZE, device),
        "data holds 4 bytes",
        "needs 8");
    try (CUgraph graph = HandleKind.newGraph()) {
      assertMistake(
          () -> cuGraphGetNodes(graph, new CUgraphNode[2], new long[] {3}),
          "nodes has 2 elements",
          "needs 3");
      assertMistake(
          () -> cuGraphAddEmptyNode(new CUgraphNode(), graph, new CUgraphNode[0], -1),
          "dependencies",
          "-1");
    }
  }

  @Test
  void aRangePastADeviceAllocation() {
    String size = "allocation of 1024 bytes";
    assertRefused(
        CUDA_ERROR_INVALID_VALUE, () -> cuMemsetD32(device, 0, 257), "dstDevice", size, "1028");
    assertRefused(
        CUDA_ERROR_INVALID_VALUE,
        () -> cuMemcpyHtoD(device.withByteOffset(1000), Pointer.to(host), 64),
        "offset 1000",
        size,
        "64");
    assertRefused(
        CUDA_ERROR_INVALID_VALUE,
        () -> cuMemcpyDtoD(device, device.withByteOffset(1020), 8),
        "srcDevice",
        size);
  }

  @Test
  void deviceMemoryWhereHostMemoryIsNeeded() {
    assertMistake(() -> cuMemcpyDtoH(device, device, 4), "dstHost is device memory");
  }

  @Test
  void nullsAreNamed() {
    assertNullRefused(() -> cuMemAlloc(null, 4), "cuMemAlloc: dptr is null");
    assertNullRefused(() -> cuMemcpyDtoH(null, device, 4), "cuMemcpyDtoH: dstHost is null");
    assertNullRefused(() -> cuMemcpyHtoD(null, Pointer.to(host), 4), "dstDevice is null");
    assertNullRefused(() -> cuMemcpy2D(null), "pCopy is null");
    assertNullRefused(() -> cuMemcpy2D(rows(device, null, 4, 1, 4)), "dstHost is null");
    assertNullRefused(() -> cuModuleLoad(new CUmodule(), null), "fname is null");
    assertNullRefused(() -> cuLaunchHostFunc(null, null, null), "fn is null");
    assertNullRefused(
        () -> Kernels.launch(Kernels.named("store"), Pointer.to(device), null),
        "argument 1 of store is null");
  }

  @Test
  void outOfMemory() {
    long[] total = new long[1];
    cuMemGetInfo(null, total);
    assertRefused(
        CUDA_ERROR_OUT_OF_MEMORY,
        () -> cuMemAlloc(new CUdeviceptr(), 1L << 40),
        "asked for 1099511627776 bytes",
        "free of " + total[0] + " bytes",
        "This process has made",
        "context");
    assertRefused(
        CUDA_ERROR_OUT_OF_MEMORY,
        () -> cuMemAllocPitch(new CUdeviceptr(), new long[1], 1 << 20, 1 << 20, 4),
        "asked for 1099511627776 bytes");
  }
}
