package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.TEXTURES;
import static jcuda.driver.CUaddress_mode.CU_TR_ADDRESS_MODE_CLAMP;
import static jcuda.driver.CUresourceViewFormat.CU_RES_VIEW_FORMAT_SINT_1X32;
import static jcuda.driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SURFACE_LDST;
import static jcuda.driver.JCudaDriver.CU_TRSF_READ_AS_INTEGER;
import static jcuda.driver.JCudaDriver.cuSurfObjectCreate;
import static jcuda.driver.JCudaDriver.cuSurfObjectDestroy;
import static jcuda.driver.JCudaDriver.cuSurfObjectGetResourceDesc;
import static jcuda.driver.JCudaDriver.cuTexObjectCreate;
import static jcuda.driver.JCudaDriver.cuTexObjectDestroy;
import static jcuda.driver.JCudaDriver.cuTexObjectGetResourceDesc;
import static jcuda.driver.JCudaDriver.cuTexObjectGetResourceViewDesc;
import static jcuda.driver.JCudaDriver.cuTexObjectGetTextureDesc;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_RESOURCE_VIEW_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUsurfObject;
import jcuda.driver.CUtexObject;
import org.junit.jupiter.api.Test;

@NotOnSimulator(TEXTURES)
class TextureObjectTest extends DriverFixture {
  private static final String KERNELS =
      """
      extern "C" __global__ void fetch(cudaTextureObject_t texture, int *out) {
        out[threadIdx.x] = tex2D<int>(texture, threadIdx.x + 0.5f, 1.5f);
      }
      extern "C" __global__ void store(cudaSurfaceObject_t surface) {
        surf2Dwrite((int)threadIdx.x + 50, surface, 4 * threadIdx.x, 1);
      }
      """;

  private CUDA_RESOURCE_DESC resource(int flags) {
    var resource = new CUDA_RESOURCE_DESC();
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.array_hArray = array(shape(2, 2, 0, flags));
    writeRows(resource.array_hArray, 2, 1, 2, 3, 4);
    return resource;
  }

  @Test
  void aKernelFetchesFromATextureThatClamps() {
    CUDA_RESOURCE_DESC resource = resource(0);
    var sampling = new CUDA_TEXTURE_DESC();
    Arrays.fill(sampling.addressMode, CU_TR_ADDRESS_MODE_CLAMP);
    sampling.flags = CU_TRSF_READ_AS_INTEGER;
    var view = new CUDA_RESOURCE_VIEW_DESC();
    view.format = CU_RES_VIEW_FORMAT_SINT_1X32;
    view.width = 2;
    view.height = 2;
    var texture = own(new CUtexObject(), made -> cuTexObjectCreate(made, resource, sampling, view));
    CUdeviceptr out = zeros(3);
    launch(kernel(KERNELS, "fetch"), 3, null, Pointer.to(Pointer.to(texture), Pointer.to(out)));
    assertHolds(out, 3, 4, 4);

    var found = filled(new CUDA_RESOURCE_DESC(), d -> cuTexObjectGetResourceDesc(d, texture));
    assertThat(found.array_hArray).isEqualTo(resource.array_hArray);
    assertThat(
            filled(new CUDA_TEXTURE_DESC(), d -> cuTexObjectGetTextureDesc(d, texture)).addressMode)
        .isEqualTo(sampling.addressMode);
    assertThat(
            filled(new CUDA_RESOURCE_VIEW_DESC(), d -> cuTexObjectGetResourceViewDesc(d, texture)))
        .usingRecursiveComparison()
        .isEqualTo(view);
    cuTexObjectDestroy(texture);
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuTexObjectGetResourceDesc(found, texture));
  }

  @Test
  void aKernelWritesToASurface() {
    CUDA_RESOURCE_DESC resource = resource(CUDA_ARRAY3D_SURFACE_LDST);
    var surface = own(new CUsurfObject(), made -> cuSurfObjectCreate(made, resource));
    launch(kernel(KERNELS, "store"), 2, null, Pointer.to(Pointer.to(surface)));
    assertRows(resource.array_hArray, 2, 1, 2, 50, 51);
    var found = filled(new CUDA_RESOURCE_DESC(), d -> cuSurfObjectGetResourceDesc(d, surface));
    assertThat(found.array_hArray).isEqualTo(resource.array_hArray);
    cuSurfObjectDestroy(surface);
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuSurfObjectGetResourceDesc(found, surface));
  }
}
