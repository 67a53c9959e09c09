package cu4j.tests.runtime;

import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_DEFERRED_MAPPING;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.runtime.JCuda.cudaCreateChannelDesc;
import static jcuda.runtime.JCuda.cudaFreeArray;
import static jcuda.runtime.JCuda.cudaFreeMipmappedArray;
import static jcuda.runtime.JCuda.cudaMallocArray;
import static jcuda.runtime.JCuda.cudaMallocMipmappedArray;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindFloat;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindNV12;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.OutOfScope;
import cu4j.tests.support.TestKernels;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaArrayMemoryRequirements;
import jcuda.runtime.cudaArraySparseProperties;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMipmappedArray;
import jcuda.runtime.cudaResourceDesc;
import jcuda.runtime.cudaResourceType;
import jcuda.runtime.cudaSurfaceObject;
import jcuda.runtime.cudaTextureDesc;
import jcuda.runtime.cudaTextureFilterMode;
import jcuda.runtime.cudaTextureObject;
import org.junit.jupiter.api.Test;

/** The runtime's arrays in a kernel's hands, and the kinds that have no plain memory. */
@NotOnSimulator(OutOfScope.TEXTURES)
class RuntimeArraysTest {
  private static final String BLEND =
      """
      extern "C" __global__ void blend(unsigned long long from, unsigned long long to) {
        float between = tex2D<float>(from, threadIdx.x + 1.0f, 0.5f);
        surf2Dwrite(between, to, threadIdx.x * 4, 0);
      }
      """;
  private static final cudaChannelFormatDesc FLOATS =
      cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);

  private static cudaResourceDesc rowOfFour(int flags) {
    cudaResourceDesc resource = new cudaResourceDesc();
    resource.resType = cudaResourceType.cudaResourceTypeArray;
    cudaMallocArray(resource.array_array, FLOATS, 4, 1, flags);
    return resource;
  }

  @Test
  void aKernelFiltersATextureIntoASurface() {
    CUfunction blend = TestKernels.function(BLEND, "blend");
    cudaResourceDesc from = rowOfFour(0);
    cudaResourceDesc to = rowOfFour(JCuda.cudaArraySurfaceLoadStore);
    float[] values = {0, 2, 6, 14};
    JCuda.cudaMemcpyToArray(from.array_array, 0, 0, Pointer.to(values), 16, cudaMemcpyHostToDevice);
    cudaTextureDesc sampling = new cudaTextureDesc();
    sampling.filterMode = cudaTextureFilterMode.cudaFilterModeLinear;
    cudaTextureObject texture = new cudaTextureObject();
    cudaSurfaceObject surface = new cudaSurfaceObject();
    JCuda.cudaCreateTextureObject(texture, from, sampling, null);
    JCuda.cudaCreateSurfaceObject(surface, to);

    cuLaunchKernel(
        blend,
        1,
        1,
        1,
        4,
        1,
        1,
        0,
        null,
        Pointer.to(Pointer.to(texture), Pointer.to(surface)),
        null);
    JCuda.cudaMemcpyFromArray(Pointer.to(values), to.array_array, 0, 0, 16, cudaMemcpyDeviceToHost);

    assertThat(values).containsExactly(1, 4, 10, 14);
    JCuda.cudaDestroyTextureObject(texture);
    JCuda.cudaDestroySurfaceObject(surface);
    cudaFreeArray(from.array_array);
    cudaFreeArray(to.array_array);
  }

  @Test
  void deferredArraysSayHowMuchMemoryTheyNeed() {
    cudaArray array = new cudaArray();
    cudaMipmappedArray mipmap = new cudaMipmappedArray();
    cudaMallocArray(array, FLOATS, 512, 512, CUDA_ARRAY3D_DEFERRED_MAPPING);
    cudaMallocMipmappedArray(
        mipmap, FLOATS, new cudaExtent(512, 512, 0), 2, CUDA_ARRAY3D_DEFERRED_MAPPING);
    cudaArrayMemoryRequirements one = new cudaArrayMemoryRequirements();
    cudaArrayMemoryRequirements two = new cudaArrayMemoryRequirements();
    JCuda.cudaArrayGetMemoryRequirements(one, array, 0);
    JCuda.cudaMipmappedArrayGetMemoryRequirements(two, mipmap, 0);
    cudaFreeArray(array);
    cudaFreeMipmappedArray(mipmap);

    assertThat(one.size).isGreaterThanOrEqualTo(4 * 512 * 512);
    assertThat(two.size).isGreaterThanOrEqualTo(5 * 512 * 512);
    assertThat(Long.bitCount(one.alignment)).isEqualTo(1);
  }

  @Test
  void sparseArraysHaveTilesOf64KiB() {
    cudaArray array = new cudaArray();
    cudaMipmappedArray mipmap = new cudaMipmappedArray();
    cudaMallocArray(array, FLOATS, 512, 512, JCuda.cudaArraySparse);
    cudaMallocMipmappedArray(mipmap, FLOATS, new cudaExtent(512, 512, 0), 2, JCuda.cudaArraySparse);
    cudaArraySparseProperties one = new cudaArraySparseProperties();
    cudaArraySparseProperties two = new cudaArraySparseProperties();
    JCuda.cudaArrayGetSparseProperties(one, array);
    JCuda.cudaMipmappedArrayGetSparseProperties(two, mipmap);
    cudaFreeArray(array);
    cudaFreeMipmappedArray(mipmap);

    assertThat(List.of(one.tileExtent, two.tileExtent))
        .allSatisfy(tile -> assertThat(4 * tile.width * tile.height * tile.depth).isEqualTo(65536));
  }

  @Test
  void theChromaPlaneOfNv12HasHalfTheSize() {
    cudaArray video = new cudaArray();
    cudaArray chroma = new cudaArray();
    cudaExtent extent = new cudaExtent();
    cudaChannelFormatDesc nv12 = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindNV12);
    int flags = JCuda.cudaArraySurfaceLoadStore | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
    cudaMallocArray(video, nv12, 256, 256, flags);
    JCuda.cudaArrayGetPlane(chroma, video, 1);
    JCuda.cudaArrayGetInfo(null, extent, null, chroma);
    cudaFreeArray(video);
    assertThat(new long[] {extent.width, extent.height}).containsExactly(128, 128);
  }
}
