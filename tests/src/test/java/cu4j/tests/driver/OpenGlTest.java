package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.INTEROP;
import static jcuda.driver.JCudaDriver.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.lwjgl.opengl.GL30.*;

import cu4j.samples.opengl.HeadlessGl;
import cu4j.samples.opengl.WavePoints;
import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.TestDevice;
import cu4j.tests.support.TestKernels;
import java.util.regex.Pattern;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUGLDeviceList;
import jcuda.driver.CUarray;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraphicsMapResourceFlags;
import jcuda.driver.CUgraphicsRegisterFlags;
import jcuda.driver.CUgraphicsResource;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUresourcetype;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUsurfObject;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaGraphicsResource;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaMipmappedArray;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** CUDA reads what OpenGL wrote, and the reverse. Each case has a JVM, which LWJGL alters. */
@NotOnSimulator(INTEROP)
@Tag("opengl")
class OpenGlTest {
  private static final Pattern NO_EGL =
      Pattern.compile("EGL has no GPU|Failed to locate library: libEGL");
  private static final String SURFACE_KERNEL =
      """
      extern "C" __global__ void add(cudaSurfaceObject_t image) {
        int x = 4 * (threadIdx.x % 2), y = threadIdx.x / 2;
        surf2Dwrite(surf2Dread<int>(image, x, y) + 10, image, x, y);
      }
      """;

  enum Case {
    BUFFER(OpenGlTest::buffer),
    TEXTURE(OpenGlTest::texture),
    LEGACY_BUFFER(OpenGlTest::legacyBuffer),
    RUNTIME(OpenGlTest::runtime),
    MISTAKES(OpenGlTest::mistakes);

    @SuppressWarnings("ImmutableEnumChecker")
    final Runnable body;

    Case(Runnable body) {
      this.body = body;
    }
  }

  @ParameterizedTest
  @EnumSource
  void shares(Case each) {
    assertThat(outputOf(OpenGlTest.class, each.name())).contains(each + " passed");
  }

  @Test
  void theSampleSeesWhatItsKernelComputed() {
    assertThat(outputOf(WavePoints.class)).contains("correct");
  }

  private static String outputOf(Class<?> main, String... arguments) {
    ChildJvm.Result result = ChildJvm.of(main, arguments).withoutJniChecks().run();
    assumeFalse(NO_EGL.matcher(result.output()).find(), "this machine lacks EGL for its GPU");
    return result.assertSuccess();
  }

  @SuppressWarnings("try")
  public static void main(String[] arguments) {
    try (HeadlessGl gl = new HeadlessGl(0)) {
      TestDevice.makeCurrent();
      Case.valueOf(arguments[0]).body.run();
      assertThat(glGetError()).isZero();
    }
    System.out.println(arguments[0] + " passed");
  }

  private static int newBuffer(int... values) {
    int buffer = glGenBuffers();
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, values, GL_DYNAMIC_DRAW);
    return buffer;
  }

  private static int[] bufferContents() {
    int[] values = new int[glGetBufferParameteri(GL_ARRAY_BUFFER, GL_BUFFER_SIZE) / Integer.BYTES];
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, values);
    return values;
  }

  /** Two by two, with 1 to 4, and a second level with 5. */
  private static int newTexture() {
    int texture = glGenTextures();
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    int[] first = {1, 2, 3, 4};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32I, 2, 2, 0, GL_RED_INTEGER, GL_INT, first);
    glTexImage2D(GL_TEXTURE_2D, 1, GL_R32I, 1, 1, 0, GL_RED_INTEGER, GL_INT, new int[] {5});
    return texture;
  }

  private static int[] textureContents(int level) {
    int[] values = new int[level == 0 ? 4 : 1];
    glGetTexImage(GL_TEXTURE_2D, level, GL_RED_INTEGER, GL_INT, values);
    return values;
  }

  private static void addTo(CUdeviceptr memory, int count, CUstream stream) {
    DriverFixture.launch(
        TestKernels.function(DriverFixture.SOURCE, "add"),
        count,
        stream,
        DriverFixture.addArguments(memory, 10));
  }

  private static void buffer() {
    int[] count = new int[1];
    CUdevice[] devices = {new CUdevice()};
    cuGLGetDevices(count, devices, 1, CUGLDeviceList.CU_GL_DEVICE_LIST_ALL);
    assertThat(devices).hasSize(count[0]).containsExactly(TestDevice.device());

    try (var shared = new CUgraphicsResource();
        var stream = new CUstream()) {
      cuStreamCreate(stream, 0);
      cuGraphicsGLRegisterBuffer(shared, newBuffer(1, 2, 3), 0);
      cuGraphicsResourceSetMapFlags(
          shared, CUgraphicsMapResourceFlags.CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE);
      CUgraphicsResource[] all = {shared};
      for (int added = 10; added <= 20; added += 10) {
        var memory = new CUdeviceptr();
        long[] size = new long[1];
        cuGraphicsMapResources(1, all, stream);
        cuGraphicsResourceGetMappedPointer(memory, size, shared);
        assertThat(size[0]).isEqualTo(12);
        addTo(memory, 3, stream);
        cuGraphicsUnmapResources(1, all, stream);
        assertThat(bufferContents()).containsExactly(1 + added, 2 + added, 3 + added);
      }
    }
  }

  private static void texture() {
    try (var shared = new CUgraphicsResource()) {
      int flags = CUgraphicsRegisterFlags.CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST;
      cuGraphicsGLRegisterImage(shared, newTexture(), GL_TEXTURE_2D, flags);
      CUgraphicsResource[] all = {shared};
      for (int added = 10; added <= 20; added += 10) {
        cuGraphicsMapResources(1, all, null);
        var image = new CUDA_RESOURCE_DESC();
        image.resType = CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
        image.array_hArray = new CUarray();
        cuGraphicsSubResourceGetMappedArray(image.array_hArray, shared, 0, 0);
        try (var surface = new CUsurfObject()) {
          cuSurfObjectCreate(surface, image);
          Pointer arguments = Pointer.to(Pointer.to(surface));
          DriverFixture.launch(TestKernels.function(SURFACE_KERNEL, "add"), 4, null, arguments);
          cuCtxSynchronize();
        }
        var levels = new CUmipmappedArray();
        var second = new CUarray();
        cuGraphicsResourceGetMappedMipmappedArray(levels, shared);
        cuMipmappedArrayGetLevel(second, levels, 1);
        DriverFixture.writeRows(second, 1, added);
        cuGraphicsUnmapResources(1, all, null);
        assertThat(textureContents(0)).containsExactly(1 + added, 2 + added, 3 + added, 4 + added);
        assertThat(textureContents(1)).containsExactly(added);
      }
    }
  }

  @SuppressWarnings("deprecation")
  private static void legacyBuffer() {
    try (var context = new CUcontext()) {
      cuGLCtxCreate(context, 0, TestDevice.device());
      cuGLInit();
      int buffer = newBuffer(1, 2);
      var memory = new CUdeviceptr();
      long[] size = new long[1];
      cuGLRegisterBufferObject(buffer);
      cuGLSetBufferObjectMapFlags(buffer, 0);
      cuGLMapBufferObject(memory, size, buffer);
      addTo(memory, 2, null);
      cuGLUnmapBufferObject(buffer);
      cuGLMapBufferObjectAsync(memory, size, buffer, null);
      addTo(memory, 1, null);
      cuGLUnmapBufferObjectAsync(buffer, null);
      cuGLUnregisterBufferObject(buffer);
      assertThat(size[0]).isEqualTo(8);
      assertThat(bufferContents()).containsExactly(21, 12);
    }
  }

  @SuppressWarnings("deprecation")
  private static void runtime() {
    int[] count = new int[1];
    int[] devices = {-1};
    JCuda.cudaGLGetDevices(count, devices, 1, CUGLDeviceList.CU_GL_DEVICE_LIST_ALL);
    assertThat(devices).containsExactly(0);
    JCuda.cudaGLSetGLDevice(0);

    cudaGraphicsResource[] all = {new cudaGraphicsResource(), new cudaGraphicsResource()};
    int buffer = newBuffer(1, 2);
    JCuda.cudaGraphicsGLRegisterBuffer(all[0], buffer, 0);
    JCuda.cudaGraphicsGLRegisterImage(all[1], newTexture(), GL_TEXTURE_2D, 0);
    JCuda.cudaGraphicsResourceSetMapFlags(all[0], 0);
    JCuda.cudaGraphicsMapResources(2, all, null);
    var memory = new Pointer();
    var image = new cudaArray();
    JCuda.cudaGraphicsResourceGetMappedPointer(memory, new long[1], all[0]);
    JCuda.cudaGraphicsSubResourceGetMappedArray(image, all[1], 0, 0);
    JCuda.cudaGraphicsResourceGetMappedMipmappedArray(new cudaMipmappedArray(), all[1]);
    JCuda.cudaMemcpy2DToArray(
        image, 0, 1, memory, 8, 8, 1, cudaMemcpyKind.cudaMemcpyDeviceToDevice);
    JCuda.cudaMemset(memory, 0, 4);
    JCuda.cudaGraphicsUnmapResources(2, all, null);
    JCuda.cudaGraphicsUnregisterResource(all[0]);
    JCuda.cudaGraphicsUnregisterResource(all[1]);
    assertThat(textureContents(0)).containsExactly(1, 2, 1, 2);
    assertThat(bufferContents()).containsExactly(0, 2);

    JCuda.cudaGLRegisterBufferObject(buffer);
    JCuda.cudaGLSetBufferObjectMapFlags(buffer, 0);
    JCuda.cudaGLMapBufferObject(memory, buffer);
    JCuda.cudaMemset(memory, 7, 1);
    JCuda.cudaGLUnmapBufferObject(buffer);
    JCuda.cudaGLMapBufferObjectAsync(memory, buffer, null);
    JCuda.cudaMemset(memory.withByteOffset(4), 8, 1);
    JCuda.cudaGLUnmapBufferObjectAsync(buffer, null);
    JCuda.cudaGLUnregisterBufferObject(buffer);
    assertThat(bufferContents()).containsExactly(7, 8);
  }

  private static void mistakes() {
    var shared = new CUgraphicsResource();
    CUgraphicsResource[] all = {shared};
    var image = new CUarray();
    cuGraphicsGLRegisterImage(shared, newTexture(), GL_TEXTURE_2D, 0);
    DriverFixture.assertFails(
        CUresult.CUDA_ERROR_NOT_MAPPED,
        () -> cuGraphicsSubResourceGetMappedArray(image, shared, 0, 0));
    cuGraphicsMapResources(1, all, null);
    DriverFixture.assertFails(
        CUresult.CUDA_ERROR_ALREADY_MAPPED, () -> cuGraphicsMapResources(1, all, null));
    DriverFixture.assertFails(
        CUresult.CUDA_ERROR_NOT_MAPPED_AS_POINTER,
        () -> cuGraphicsResourceGetMappedPointer(new CUdeviceptr(), new long[1], shared));
    cuGraphicsSubResourceGetMappedArray(image, shared, 0, 0);
    cuGraphicsUnmapResources(1, all, null);
    cuGraphicsUnregisterResource(shared);
    assertThatThrownBy(() -> cuGraphicsMapResources(1, all, null))
        .isInstanceOf(CudaException.class)
        .hasMessageContaining("cuGraphicsUnregisterResource");
    assertThatThrownBy(() -> DriverFixture.writeRows(image, 1, 1))
        .isInstanceOf(CudaException.class)
        .hasMessageContaining("cuGraphicsUnregisterResource");
  }
}
