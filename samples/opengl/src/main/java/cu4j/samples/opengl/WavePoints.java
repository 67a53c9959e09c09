package cu4j.samples.opengl;

import static jcuda.driver.CUgraphicsRegisterFlags.CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD;
import static jcuda.driver.JCudaDriver.cuGraphicsGLRegisterBuffer;
import static jcuda.driver.JCudaDriver.cuGraphicsMapResources;
import static jcuda.driver.JCudaDriver.cuGraphicsResourceGetMappedPointer;
import static jcuda.driver.JCudaDriver.cuGraphicsUnmapResources;
import static org.lwjgl.opengl.GL30.*;

import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraphicsResource;
import jcuda.utils.KernelLauncher;

/** A kernel moves the points in an OpenGL vertex buffer, frame after frame, with no copy. */
public final class WavePoints {
  private static final int SIZE = 256;
  private static final int FRAMES = 60;
  private static final String SOURCE =
      """
      extern "C" __global__ void wave(float2 *points, float phase) {
        float x = (threadIdx.x + 0.5f) / blockDim.x * 2 - 1;
        points[threadIdx.x] = make_float2(x, 0.8f * sinf(6 * x + phase));
      }
      """;

  private WavePoints() {}

  @SuppressWarnings("try") // OpenGL's calls use the context without naming it.
  public static void main(String[] args) {
    try (HeadlessGl gl = new HeadlessGl(0)) {
      KernelLauncher wave = KernelLauncher.compile(SOURCE, "wave").setBlockSize(SIZE, 1, 1);
      int vertices = glGenBuffers();
      glBindBuffer(GL_ARRAY_BUFFER, vertices);
      glBufferData(GL_ARRAY_BUFFER, 2L * SIZE * Float.BYTES, GL_DYNAMIC_DRAW);

      try (var shared = new CUgraphicsResource()) {
        cuGraphicsGLRegisterBuffer(shared, vertices, CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD);
        for (int frame = 1; frame <= FRAMES; frame++) {
          move(wave, shared, frame / 10f);
          // The buffer is OpenGL's again. A program with a window draws it here.
          checkPoints(frame / 10f);
        }
      }
      System.out.printf("wavePoints: %d frames on %s, correct%n", FRAMES, glGetString(GL_RENDERER));
    }
  }

  /** While it is mapped, the buffer is CUDA's. Its address may differ each time. */
  private static void move(KernelLauncher wave, CUgraphicsResource shared, float phase) {
    CUgraphicsResource[] resources = {shared};
    cuGraphicsMapResources(1, resources, null);
    var points = new CUdeviceptr();
    cuGraphicsResourceGetMappedPointer(points, new long[1], shared);
    wave.call(points, phase);
    cuGraphicsUnmapResources(1, resources, null);
  }

  private static void checkPoints(float phase) {
    float[] points = new float[2 * SIZE];
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, points);
    for (int i = 0; i < SIZE; i++) {
      double x = (i + 0.5) / SIZE * 2 - 1;
      double y = 0.8 * Math.sin(6 * x + phase);
      if (!(Math.hypot(points[2 * i] - x, points[2 * i + 1] - y) < 1e-4)) {
        throw new IllegalStateException("Wrong result: point " + i + " at phase " + phase);
      }
    }
  }
}
