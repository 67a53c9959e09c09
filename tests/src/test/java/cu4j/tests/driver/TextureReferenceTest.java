package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.TEXTURES;
import static jcuda.driver.CUaddress_mode.CU_TR_ADDRESS_MODE_MIRROR;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_HALF;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_SIGNED_INT32;
import static jcuda.driver.CUfilter_mode.CU_TR_FILTER_MODE_LINEAR;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SURFACE_LDST;
import static jcuda.driver.JCudaDriver.CU_PARAM_TR_DEFAULT;
import static jcuda.driver.JCudaDriver.CU_TRSA_OVERRIDE_FORMAT;
import static jcuda.driver.JCudaDriver.CU_TRSF_READ_AS_INTEGER;
import static jcuda.driver.JCudaDriver.cuModuleGetSurfRef;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.driver.JCudaDriver.cuParamSetTexRef;
import static jcuda.driver.JCudaDriver.cuSurfRefGetArray;
import static jcuda.driver.JCudaDriver.cuSurfRefSetArray;
import static jcuda.driver.JCudaDriver.cuTexRefDestroy;
import static jcuda.driver.JCudaDriver.cuTexRefGetAddress;
import static jcuda.driver.JCudaDriver.cuTexRefGetAddressMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetArray;
import static jcuda.driver.JCudaDriver.cuTexRefGetBorderColor;
import static jcuda.driver.JCudaDriver.cuTexRefGetFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetFlags;
import static jcuda.driver.JCudaDriver.cuTexRefGetFormat;
import static jcuda.driver.JCudaDriver.cuTexRefGetMaxAnisotropy;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapLevelBias;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapLevelClamp;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmappedArray;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress2D;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddressMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetArray;
import static jcuda.driver.JCudaDriver.cuTexRefSetBorderColor;
import static jcuda.driver.JCudaDriver.cuTexRefSetFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetFlags;
import static jcuda.driver.JCudaDriver.cuTexRefSetFormat;
import static jcuda.driver.JCudaDriver.cuTexRefSetMaxAnisotropy;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapLevelBias;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapLevelClamp;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmappedArray;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUmodule;
import jcuda.driver.CUsurfref;
import jcuda.driver.CUtexref;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@NotOnSimulator(TEXTURES)
class TextureReferenceTest extends DriverFixture {
  // CUDA C++ has dropped references, and PTX has not.
  private static final String PTX =
      """
      .version 7.0
      .target sm_75
      .address_size 64
      .global .texref image;
      .global .surfref canvas;
      .visible .entry fetchCorner(.param .u64 out) {
        .reg .u64 %place;
        .reg .s32 %r<4>;
        .reg .f32 %at;
        ld.param.u64 %place, [out];
        mov.f32 %at, 1.5;
        tex.2d.v4.s32.f32 {%r0, %r1, %r2, %r3}, [image, {%at, %at}];
        st.s32 [%place], %r0;
        ret;
      }
      .visible .entry paintCorner() {
        .reg .b32 %x, %y, %value;
        mov.b32 %x, 4;
        mov.b32 %y, 1;
        mov.b32 %value, 99;
        sust.b.2d.b32.trap [canvas, {%x, %y}], {%value};
        ret;
      }
      """;

  private CUmodule module;
  private CUtexref image;

  @BeforeEach
  void load() {
    module = module(PTX);
    image = filled(new CUtexref(), found -> cuModuleGetTexRef(found, module, "image"));
    cuTexRefSetFlags(image, CU_TRSF_READ_AS_INTEGER);
  }

  private void assertCorner(int expected) {
    CUdeviceptr out = zeros(1);
    CUfunction fetch = function(module, "fetchCorner");
    cuParamSetTexRef(fetch, CU_PARAM_TR_DEFAULT, image);
    launch(fetch, 1, null, Pointer.to(Pointer.to(out)));
    assertHolds(out, expected);
  }

  @Test
  void fetchesFromAnArray() {
    CUarray array = array(shape(2, 2, 0, 0));
    writeRows(array, 2, 1, 2, 3, 4);
    cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT);
    assertThat(filled(new CUarray(), bound -> cuTexRefGetArray(bound, image))).isEqualTo(array);
    assertCorner(4);
  }

  @Test
  void fetchesFromPitchedMemory() {
    var rows = new CUDA_ARRAY_DESCRIPTOR();
    rows.Width = 2;
    rows.Height = 2;
    rows.Format = CU_AD_FORMAT_SIGNED_INT32;
    rows.NumChannels = 1;
    cuTexRefSetFormat(image, rows.Format, 1);
    cuTexRefSetAddress2D(image, rows, ints(IntStream.range(0, 256).toArray()), 512);
    assertCorner(129);
  }

  @Test
  void bindsLinearMemoryAndMipmaps() {
    CUdeviceptr memory = zeros(256);
    assertThat(longFrom(offset -> cuTexRefSetAddress(offset, image, memory, 1024))).isZero();
    assertThat(filled(new CUdeviceptr(), p -> cuTexRefGetAddress(p, image))).isEqualTo(memory);
    CUmipmappedArray mipmap = mipmap(shape(8, 8, 0, 0), 2);
    cuTexRefSetMipmappedArray(image, mipmap, CU_TRSA_OVERRIDE_FORMAT);
    assertThat(filled(new CUmipmappedArray(), bound -> cuTexRefGetMipmappedArray(bound, image)))
        .isEqualTo(mipmap);
  }

  @Test
  void keepsHowItSamples() {
    cuTexRefSetFormat(image, CU_AD_FORMAT_HALF, 4);
    cuTexRefSetAddressMode(image, 1, CU_TR_ADDRESS_MODE_MIRROR);
    cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_LINEAR);
    cuTexRefSetMaxAnisotropy(image, 8);
    cuTexRefSetBorderColor(image, new float[] {0.25f, 0.5f, 0.75f, 1});
    int[] channels = new int[1];
    assertThat(intFrom(f -> cuTexRefGetFormat(f, channels, image))).isEqualTo(CU_AD_FORMAT_HALF);
    assertThat(channels).containsExactly(4);
    assertThat(intFrom(mode -> cuTexRefGetAddressMode(mode, image, 1)))
        .isEqualTo(CU_TR_ADDRESS_MODE_MIRROR);
    assertThat(intFrom(m -> cuTexRefGetFilterMode(m, image))).isEqualTo(CU_TR_FILTER_MODE_LINEAR);
    assertThat(intFrom(most -> cuTexRefGetMaxAnisotropy(most, image))).isEqualTo(8);
    assertThat(intFrom(flags -> cuTexRefGetFlags(flags, image))).isEqualTo(CU_TRSF_READ_AS_INTEGER);
    assertThat(filled(new float[4], colour -> cuTexRefGetBorderColor(colour, image)))
        .containsExactly(0.25f, 0.5f, 0.75f, 1);
  }

  @Test
  void keepsHowItChoosesLevels() {
    cuTexRefSetMipmapFilterMode(image, CU_TR_FILTER_MODE_LINEAR);
    cuTexRefSetMipmapLevelBias(image, 0.5f);
    cuTexRefSetMipmapLevelClamp(image, 1, 3);
    assertThat(intFrom(mode -> cuTexRefGetMipmapFilterMode(mode, image)))
        .isEqualTo(CU_TR_FILTER_MODE_LINEAR);
    assertThat(filled(new float[1], b -> cuTexRefGetMipmapLevelBias(b, image)))
        .containsExactly(0.5f);
    float[] most = new float[1];
    assertThat(filled(new float[1], least -> cuTexRefGetMipmapLevelClamp(least, most, image)))
        .containsExactly(1);
    assertThat(most).containsExactly(3);
  }

  @Test
  void aReferenceOfItsOwnLivesUntilDestroyed() {
    CUtexref made = own(new CUtexref(), JCudaDriver::cuTexRefCreate);
    cuTexRefSetMaxAnisotropy(made, 2);
    assertThat(intFrom(most -> cuTexRefGetMaxAnisotropy(most, made))).isEqualTo(2);
    cuTexRefDestroy(made);
    assertFails(CUDA_ERROR_INVALID_HANDLE, () -> cuTexRefSetMaxAnisotropy(made, 2));
  }

  @Test
  void writesThroughASurfaceReference() {
    CUsurfref canvas =
        filled(new CUsurfref(), found -> cuModuleGetSurfRef(found, module, "canvas"));
    CUarray array = array(shape(2, 2, 0, CUDA_ARRAY3D_SURFACE_LDST));
    writeRows(array, 2, 1, 2, 3, 4);
    cuSurfRefSetArray(canvas, array, 0);
    assertThat(filled(new CUarray(), bound -> cuSurfRefGetArray(bound, canvas))).isEqualTo(array);
    launch(function(module, "paintCorner"), 1, null, null);
    assertRows(array, 2, 1, 2, 3, 99);
  }
}
