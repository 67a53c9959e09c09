package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.INTEROP;
import static jcuda.driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
import static jcuda.driver.CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_HOST_NUMA;
import static jcuda.driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
import static jcuda.driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT;
import static jcuda.driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGetDefaultMemPool;
import static jcuda.driver.JCudaDriver.cuDeviceGetMemPool;
import static jcuda.driver.JCudaDriver.cuDeviceSetMemPool;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemAllocFromPoolAsync;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeAsync;
import static jcuda.driver.JCudaDriver.cuMemGetDefaultMemPool;
import static jcuda.driver.JCudaDriver.cuMemGetMemPool;
import static jcuda.driver.JCudaDriver.cuMemPoolCreate;
import static jcuda.driver.JCudaDriver.cuMemPoolDestroy;
import static jcuda.driver.JCudaDriver.cuMemPoolExportPointer;
import static jcuda.driver.JCudaDriver.cuMemPoolExportToShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemPoolGetAccess;
import static jcuda.driver.JCudaDriver.cuMemPoolGetAttribute;
import static jcuda.driver.JCudaDriver.cuMemPoolImportFromShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemPoolImportPointer;
import static jcuda.driver.JCudaDriver.cuMemPoolSetAccess;
import static jcuda.driver.JCudaDriver.cuMemPoolSetAttribute;
import static jcuda.driver.JCudaDriver.cuMemPoolTrimTo;
import static jcuda.driver.JCudaDriver.cuMemSetMemPool;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemPoolPtrExportData;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

class MemoryPoolTest extends DriverFixture {
  private static final int PINNED = CU_MEM_ALLOCATION_TYPE_PINNED;

  private CUmemoryPool pool(int handleTypes) {
    var properties = new CUmemPoolProps(PINNED, handleTypes, onDevice(), new Pointer());
    return own(new CUmemoryPool(), pool -> cuMemPoolCreate(pool, properties));
  }

  private static long attribute(CUmemoryPool pool, int attribute) {
    return longFrom(value -> cuMemPoolGetAttribute(pool, attribute, Pointer.to(value)));
  }

  private static CUmemoryPool defaultPool() {
    return filled(new CUmemoryPool(), pool -> cuDeviceGetDefaultMemPool(pool, device()));
  }

  @Test
  void countsItsMemoryAndGivesItBack() {
    CUmemoryPool pool = pool(0);
    CUstream stream = stream();
    cuMemPoolSetAttribute(
        pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, Pointer.to(new long[] {1L << 40}));
    assertThat(attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)).isEqualTo(1L << 40);
    var memory = filled(new CUdeviceptr(), p -> cuMemAllocFromPoolAsync(p, 4096, pool, stream));
    cuMemsetD32Async(memory, 5, 2, stream);
    assertHolds(memory, 5, 5);
    assertThat(attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT)).isEqualTo(4096);
    cuMemFreeAsync(memory, stream);
    cuStreamSynchronize(stream);
    cuMemPoolTrimTo(pool, 0);
    assertThat(attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)).isZero();
    cuMemPoolDestroy(pool);
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuMemPoolTrimTo(pool, 0));
  }

  @Test
  void allocatesFromTheDevicesCurrentPool() {
    CUmemoryPool pool = pool(0);
    cuDeviceSetMemPool(device(), pool);
    afterwards(() -> cuDeviceSetMemPool(device(), defaultPool()));
    assertThat(filled(new CUmemoryPool(), now -> cuDeviceGetMemPool(now, device())))
        .isEqualTo(pool)
        .isNotEqualTo(defaultPool());
    own(new CUdeviceptr(), memory -> cuMemAllocAsync(memory, 1024, null));
    cuCtxSynchronize();
    assertThat(attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT)).isEqualTo(1024);
  }

  @Test
  void memoryOutlivesItsPoolAndLaterPoolsAreUnharmed() {
    destroyPoolsInUse(0);
  }

  @Test
  @NotOnSimulator(INTEROP)
  void memoryOutlivesAPoolThatCanBeShared() {
    destroyPoolsInUse(CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  }

  private void destroyPoolsInUse(int handleTypes) {
    CUstream stream = stream();
    for (int round = 0; round < 100; round++) {
      CUmemoryPool pool = pool(handleTypes);
      cuDeviceSetMemPool(device(), pool);
      var memory = filled(new CUdeviceptr(), p -> cuMemAllocAsync(p, 4096, stream));
      cuMemPoolDestroy(pool);
      assertThat(filled(new CUmemoryPool(), now -> cuDeviceGetMemPool(now, device())))
          .isEqualTo(defaultPool());
      cuMemsetD32Async(memory, round, 1, stream);
      assertHolds(memory, round);
      if (round % 2 == 0) {
        cuMemFreeAsync(memory, stream);
      } else {
        cuMemFree(memory);
      }
      cuCtxSynchronize();
    }
  }

  @Test
  void endingAPoolLeavesACaptureWhole() {
    CUstream stream = stream();
    CUmemoryPool pool = pool(0);
    var memory = own(new CUdeviceptr(), p -> cuMemAllocFromPoolAsync(p, 4096, pool, stream));
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    cuMemsetD32Async(memory, 1, 1, stream);
    cuMemPoolDestroy(pool);
    assertThat(own(new CUgraph(), graph -> cuStreamEndCapture(stream, graph)))
        .isNotEqualTo(new CUgraph());
  }

  @Test
  void aHostPoolThatEndsWithMemoryInUseStopsBeingCurrent() {
    var host = new CUmemLocation(CU_MEM_LOCATION_TYPE_HOST_NUMA, 0);
    var fallback = filled(new CUmemoryPool(), p -> cuMemGetDefaultMemPool(p, host, PINNED));
    var properties = new CUmemPoolProps(PINNED, 0, host, new Pointer());
    CUmemoryPool pool = own(new CUmemoryPool(), p -> cuMemPoolCreate(p, properties));
    cuMemSetMemPool(host, PINNED, pool);
    own(new CUdeviceptr(), p -> cuMemAllocFromPoolAsync(p, 4096, pool, null));
    cuMemPoolDestroy(pool);
    assertThat(filled(new CUmemoryPool(), p -> cuMemGetMemPool(p, host, PINNED)))
        .isEqualTo(fallback);
  }

  @Test
  void choosesAPoolByLocation() {
    assertThat(filled(new CUmemoryPool(), p -> cuMemGetDefaultMemPool(p, onDevice(), PINNED)))
        .isEqualTo(defaultPool());
    CUmemoryPool pool = pool(0);
    cuMemSetMemPool(onDevice(), PINNED, pool);
    afterwards(() -> cuMemSetMemPool(onDevice(), PINNED, defaultPool()));
    assertThat(filled(new CUmemoryPool(), p -> cuMemGetMemPool(p, onDevice(), PINNED)))
        .isEqualTo(pool);
  }

  @Test
  void grantsAccess() {
    CUmemoryPool pool = pool(0);
    cuMemPoolSetAccess(pool, readAndWrite(), 1);
    assertThat(intFrom(flags -> cuMemPoolGetAccess(flags, pool, onDevice())))
        .isEqualTo(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  }

  @Test
  @NotOnSimulator(INTEROP)
  void sharesAPoolAndAnAllocation() {
    int type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    CUmemoryPool pool = pool(type);
    Pointer file = Pointer.to(new int[1]);
    cuMemPoolExportToShareableHandle(file, pool, type, 0);
    var imported =
        own(new CUmemoryPool(), p -> cuMemPoolImportFromShareableHandle(p, file, type, 0));
    var memory = own(new CUdeviceptr(), p -> cuMemAllocFromPoolAsync(p, 4096, pool, null));
    write(memory, 31, 32);
    var token = filled(new CUmemPoolPtrExportData(), data -> cuMemPoolExportPointer(data, memory));
    assertHolds(own(new CUdeviceptr(), p -> cuMemPoolImportPointer(p, imported, token)), 31, 32);
  }
}
