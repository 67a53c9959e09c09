package cu4j.tests.driver;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED;
import static jcuda.driver.CUexternalMemoryHandleType.CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD;
import static jcuda.driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
import static jcuda.driver.CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
import static jcuda.driver.CUmemRangeHandleType.CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.JCudaDriver.cuDestroyExternalMemory;
import static jcuda.driver.JCudaDriver.cuExternalMemoryGetMappedBuffer;
import static jcuda.driver.JCudaDriver.cuExternalMemoryGetMappedMipmappedArray;
import static jcuda.driver.JCudaDriver.cuImportExternalMemory;
import static jcuda.driver.JCudaDriver.cuMemExportToShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemGetAccess;
import static jcuda.driver.JCudaDriver.cuMemGetAllocationPropertiesFromHandle;
import static jcuda.driver.JCudaDriver.cuMemGetHandleForAddressRange;
import static jcuda.driver.JCudaDriver.cuMemImportFromShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemRelease;
import static jcuda.driver.JCudaDriver.cuMemRetainAllocationHandle;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetLevel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.TestDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUDA_EXTERNAL_MEMORY_BUFFER_DESC;
import jcuda.driver.CUDA_EXTERNAL_MEMORY_HANDLE_DESC;
import jcuda.driver.CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUexternalMemory;
import jcuda.driver.CUmemAllocationProp;
import jcuda.driver.CUmemGenericAllocationHandle;
import jcuda.driver.CUmipmappedArray;
import org.junit.jupiter.api.Test;

class VirtualMemoryTest extends DriverFixture {
  private static final int DESCRIPTOR = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

  @Test
  void anAllocationGrowsInPlace() {
    long granule = granule();
    CUdeviceptr range = reserve(2 * granule);
    map(range, create(granule, physical(0)));
    CUdeviceptr lastInt = range.withByteOffset(granule - 4);
    write(lastInt, 1);
    write(map(range.withByteOffset(granule), create(granule, physical(0))), 2);
    launch(add(), 2, null, addArguments(lastInt, 10));
    assertHolds(lastInt, 11, 12);
    assertThat(longFrom(flags -> cuMemGetAccess(flags, onDevice(), range)))
        .isEqualTo(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  }

  @Test
  void aMappingKeepsItsMemoryAfterTheHandleIsReleased() {
    var memory = create(granule(), physical(DESCRIPTOR));
    CUdeviceptr first = map(reserve(granule()), memory);
    cuMemRelease(memory);
    var again = own(new CUmemGenericAllocationHandle(), h -> cuMemRetainAllocationHandle(h, first));
    var properties = new CUmemAllocationProp();
    cuMemGetAllocationPropertiesFromHandle(properties, again);
    assertThat(properties.requestedHandleTypes).isEqualTo(DESCRIPTOR);
    assertThat(properties.location.type).isEqualTo(CU_MEM_LOCATION_TYPE_DEVICE);
    write(first, 77);
    assertHolds(map(reserve(granule()), again), 77);
  }

  /** Gives a file descriptor of new memory that starts with these values. */
  private int export(int... values) {
    var memory = create(granule(), physical(DESCRIPTOR));
    write(map(reserve(granule()), memory), values);
    return intFrom(file -> cuMemExportToShareableHandle(Pointer.to(file), memory, DESCRIPTOR, 0));
  }

  @Test
  void importsWhatItExported() {
    Pointer file = Pointer.to(new int[] {export(3, 4)});
    var imported =
        own(
            new CUmemGenericAllocationHandle(),
            handle -> cuMemImportFromShareableHandle(handle, file, DESCRIPTOR));
    assertHolds(map(reserve(granule()), imported), 3, 4);
  }

  @Test
  void exportsARangeAsADmaBufferWhereTheDeviceCan() throws IOException {
    CUdeviceptr plain = zeros((int) granule() / 4);
    int[] file = {-1};
    int type = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
    Runnable export = () -> cuMemGetHandleForAddressRange(Pointer.to(file), plain, 65536, type, 0);
    if (TestDevice.attribute(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED) == 0) {
      assertThatThrownBy(export::run).isInstanceOf(CudaException.class);
    } else {
      export.run();
      assertThat(Files.readSymbolicLink(Path.of("/proc/self/fd/" + file[0])).toString())
          .contains("dmabuf");
    }
  }

  private CUexternalMemory external(int... values) {
    var description = new CUDA_EXTERNAL_MEMORY_HANDLE_DESC();
    description.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD;
    description.fd = export(values);
    description.size = granule();
    return own(new CUexternalMemory(), memory -> cuImportExternalMemory(memory, description));
  }

  @Test
  void mapsExternalMemoryAsABuffer() {
    CUexternalMemory memory = external(5, 6);
    var part = new CUDA_EXTERNAL_MEMORY_BUFFER_DESC();
    part.size = granule();
    try (var buffer = new CUdeviceptr()) {
      cuExternalMemoryGetMappedBuffer(buffer, memory, part);
      assertHolds(buffer, 5, 6);
    }
    cuDestroyExternalMemory(memory);
    assertFails(
        CUDA_ERROR_INVALID_HANDLE,
        () -> cuExternalMemoryGetMappedBuffer(new CUdeviceptr(), memory, part));
  }

  @Test
  void mapsExternalMemoryAsAMipmap() {
    CUexternalMemory memory = external(5, 6);
    var part = new CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC();
    part.arrayDesc = shape(64, 64, 0, 0);
    part.numLevels = 1;
    var mipmap =
        own(new CUmipmappedArray(), m -> cuExternalMemoryGetMappedMipmappedArray(m, memory, part));
    assertRows(filled(new CUarray(), level -> cuMipmappedArrayGetLevel(level, mipmap, 0)), 2, 5, 6);
  }
}
