package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.TEXTURES;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_HALF;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_NV12;
import static jcuda.driver.CUmemHandleType.CU_MEM_HANDLE_TYPE_GENERIC;
import static jcuda.driver.CUmemOperationType.CU_MEM_OPERATION_TYPE_MAP;
import static jcuda.driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_DEFERRED_MAPPING;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_LAYERED;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SPARSE;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SURFACE_LDST;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
import static jcuda.driver.JCudaDriver.CU_MEM_CREATE_USAGE_TILE_POOL;
import static jcuda.driver.JCudaDriver.cuArray3DGetDescriptor;
import static jcuda.driver.JCudaDriver.cuArrayCreate;
import static jcuda.driver.JCudaDriver.cuArrayDestroy;
import static jcuda.driver.JCudaDriver.cuArrayGetDescriptor;
import static jcuda.driver.JCudaDriver.cuArrayGetMemoryRequirements;
import static jcuda.driver.JCudaDriver.cuArrayGetPlane;
import static jcuda.driver.JCudaDriver.cuArrayGetSparseProperties;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemMapArrayAsync;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayDestroy;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetLevel;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetMemoryRequirements;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetSparseProperties;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUDA_ARRAY_MEMORY_REQUIREMENTS;
import jcuda.driver.CUDA_ARRAY_SPARSE_PROPERTIES;
import jcuda.driver.CUarray;
import jcuda.driver.CUarrayMapInfo;
import jcuda.driver.CUmemAllocationProp;
import jcuda.driver.CUmipmappedArray;
import org.junit.jupiter.api.Test;

class ArrayTest extends DriverFixture {
  private static CUDA_ARRAY_DESCRIPTOR describe(CUarray array) {
    return filled(new CUDA_ARRAY_DESCRIPTOR(), found -> cuArrayGetDescriptor(found, array));
  }

  @Test
  void describesAnArrayUntilItIsDestroyed() {
    var given = new CUDA_ARRAY_DESCRIPTOR();
    given.Width = 5;
    given.Height = 3;
    given.Format = CU_AD_FORMAT_HALF;
    given.NumChannels = 2;
    CUarray array = own(new CUarray(), made -> cuArrayCreate(made, given));
    assertThat(describe(array)).usingRecursiveComparison().isEqualTo(given);
    cuArrayDestroy(array);
    assertFails(CUDA_ERROR_INVALID_HANDLE, () -> describe(array));
  }

  @Test
  void describesALayeredArray() {
    var given = shape(5, 3, 2, CUDA_ARRAY3D_LAYERED);
    assertThat(filled(new CUDA_ARRAY3D_DESCRIPTOR(), d -> cuArray3DGetDescriptor(d, array(given))))
        .usingRecursiveComparison()
        .isEqualTo(given);
  }

  @Test
  void eachLevelOfAMipmapIsHalfAsWide() {
    CUmipmappedArray mipmap = mipmap(shape(16, 8, 0, 0), 3);
    CUarray level = filled(new CUarray(), found -> cuMipmappedArrayGetLevel(found, mipmap, 2));
    assertThat(describe(level).Width).isEqualTo(4);
    cuMipmappedArrayDestroy(mipmap);
    assertFails(CUDA_ERROR_INVALID_HANDLE, () -> describe(level));
  }

  @Test
  @NotOnSimulator(TEXTURES)
  void aVideoFramesColourPlaneIsHalfAsWide() {
    var frame = shape(256, 256, 0, CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
    frame.Format = CU_AD_FORMAT_NV12;
    frame.NumChannels = 3;
    var plane = describe(filled(new CUarray(), found -> cuArrayGetPlane(found, array(frame), 1)));
    assertThat(plane.Width).isEqualTo(128);
    assertThat(plane.NumChannels).isEqualTo(2);
  }

  @Test
  @NotOnSimulator(TEXTURES)
  void aSparseTileHas64KiB() {
    var sparse = shape(1024, 1024, 0, CUDA_ARRAY3D_SPARSE);
    var properties = new CUDA_ARRAY_SPARSE_PROPERTIES();
    cuArrayGetSparseProperties(properties, array(sparse));
    assertThat(properties.tileExtent.width * properties.tileExtent.height * 4).isEqualTo(65536);
    cuMipmappedArrayGetSparseProperties(properties, mipmap(sparse, 8));
    assertThat(properties.miptailFirstLevel).isBetween(1, 7);
    assertThat(properties.miptailSize).isPositive();
  }

  @Test
  @NotOnSimulator(TEXTURES)
  void anArrayGetsItsMemoryLater() {
    var deferred = shape(64, 64, 0, CUDA_ARRAY3D_DEFERRED_MAPPING);
    var needs = new CUDA_ARRAY_MEMORY_REQUIREMENTS();
    cuMipmappedArrayGetMemoryRequirements(needs, mipmap(deferred, 2), device());
    assertThat(needs.size).isGreaterThanOrEqualTo(4 * (64 * 64 + 32 * 32));
    CUmemAllocationProp tiles = physical(0);
    tiles.allocFlags.usage = (short) CU_MEM_CREATE_USAGE_TILE_POOL;
    var mapping = new CUarrayMapInfo();
    mapping.memHandle = create(granule(), tiles);
    mapping.resourceType = CU_RESOURCE_TYPE_ARRAY;
    mapping.array = array(deferred);
    mapping.memOperationType = CU_MEM_OPERATION_TYPE_MAP;
    mapping.memHandleType = CU_MEM_HANDLE_TYPE_GENERIC;
    mapping.deviceBitMask = 1;
    cuArrayGetMemoryRequirements(needs, mapping.array, device());
    assertThat(needs.size).isBetween(4L * 64 * 64, granule());
    cuMemMapArrayAsync(new CUarrayMapInfo[] {mapping}, 1, stream());
    cuCtxSynchronize();
    writeRows(mapping.array, 2, 1, 2, 3, 4);
    assertRows(mapping.array, 2, 1, 2, 3, 4);
  }
}
