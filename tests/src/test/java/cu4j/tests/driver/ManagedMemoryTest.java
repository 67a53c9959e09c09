package cu4j.tests.driver;

import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL;
import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_SINGLE;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_HOST;
import static jcuda.driver.CUmem_advise.CU_MEM_ADVISE_SET_PREFERRED_LOCATION;
import static jcuda.driver.CUmem_advise.CU_MEM_ADVISE_SET_READ_MOSTLY;
import static jcuda.driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION;
import static jcuda.driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION;
import static jcuda.driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY;
import static jcuda.driver.JCudaDriver.CU_DEVICE_CPU;
import static jcuda.driver.JCudaDriver.cuMemAdvise;
import static jcuda.driver.JCudaDriver.cuMemAllocManaged;
import static jcuda.driver.JCudaDriver.cuMemDiscardAndPrefetchBatchAsync;
import static jcuda.driver.JCudaDriver.cuMemDiscardBatchAsync;
import static jcuda.driver.JCudaDriver.cuMemPrefetchAsync;
import static jcuda.driver.JCudaDriver.cuMemPrefetchBatchAsync;
import static jcuda.driver.JCudaDriver.cuMemRangeGetAttribute;
import static jcuda.driver.JCudaDriver.cuMemRangeGetAttributes;
import static jcuda.driver.JCudaDriver.cuStreamAttachMemAsync;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.assertj.core.api.Assertions.assertThat;

import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManagedMemoryTest extends DriverFixture {
  private static final long BYTES = 2 << 20;
  private static final int HOST = -1;

  private CUdeviceptr memory;
  private CUstream stream;

  @BeforeEach
  void allocate() {
    memory = own(new CUdeviceptr(), p -> cuMemAllocManaged(p, BYTES, CU_MEM_ATTACH_GLOBAL));
    stream = stream();
  }

  private int range(int attribute) {
    cuStreamSynchronize(stream);
    return intFrom(value -> cuMemRangeGetAttribute(Pointer.to(value), 4, attribute, memory, BYTES));
  }

  private void assertShared() {
    cuStreamSynchronize(stream);
    intsOf(memory).put(0, 40);
    launch(add(), 1, stream, addArguments(memory, 2));
    cuStreamSynchronize(stream);
    assertThat(intsOf(memory).get(0)).isEqualTo(42);
  }

  @Test
  void attachesToOneStream() {
    cuStreamAttachMemAsync(stream, memory, 0, CU_MEM_ATTACH_SINGLE);
    assertShared();
  }

  @Test
  void takesAdviceByDeviceAndByLocation() {
    cuMemAdvise(memory, BYTES, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);
    assertThat(range(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION)).isEqualTo(HOST);
    cuMemAdvise(memory, BYTES, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, onDevice());
    cuMemAdvise(memory, BYTES, CU_MEM_ADVISE_SET_READ_MOSTLY, device());
    int[] values = {9, 9};
    int[] readMostly = {9};
    Pointer[] places = {Pointer.to(values), Pointer.to(readMostly)};
    int[] attributes = {
      CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY
    };
    cuMemRangeGetAttributes(places, new long[] {4, 4}, attributes, 2, memory, BYTES);
    assertThat(values).containsExactly(0, 9);
    assertThat(readMostly).containsExactly(1);
  }

  @Test
  void prefetchesByDeviceAndByLocation() {
    cuMemPrefetchAsync(memory, BYTES, device(), stream);
    assertThat(range(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)).isZero();
    cuMemPrefetchAsync(memory, BYTES, new CUmemLocation(CU_MEM_LOCATION_TYPE_HOST, 0), 0, stream);
    assertThat(range(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)).isEqualTo(HOST);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void prefetchesABatch(boolean discarding) {
    CUdeviceptr[] ranges = {memory};
    long[] sizes = {BYTES};
    CUmemLocation[] places = {onDevice()};
    if (discarding) {
      cuMemDiscardAndPrefetchBatchAsync(ranges, sizes, 1, places, new long[1], 1, 0, stream);
    } else {
      cuMemPrefetchBatchAsync(ranges, sizes, 1, places, new long[1], 1, 0, stream);
    }
    assertThat(range(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)).isZero();
  }

  @Test
  void aWriteUndoesADiscard() {
    cuMemDiscardBatchAsync(new CUdeviceptr[] {memory}, new long[] {BYTES}, 1, 0, stream);
    assertShared();
  }
}
