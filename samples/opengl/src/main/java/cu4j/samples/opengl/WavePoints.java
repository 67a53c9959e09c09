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

/** A kernel moves points in an OpenGL buffer, and OpenGL draws them. They never leave the GPU. */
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
      drawOffScreen();
      int vertices = glGenBuffers();
      glBindBuffer(GL_ARRAY_BUFFER, vertices);
      glBufferData(GL_ARRAY_BUFFER, 2L * SIZE * Float.BYTES, GL_DYNAMIC_DRAW);
      glVertexPointer(2, GL_FLOAT, 0, 0L);
      glEnableClientState(GL_VERTEX_ARRAY);

      try (var shared = new CUgraphicsResource()) {
        cuGraphicsGLRegisterBuffer(shared, vertices, CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD);
        for (int frame = 1; frame <= FRAMES; frame++) {
          move(wave, shared, frame / 10f);
          glClear(GL_COLOR_BUFFER_BIT);
          glDrawArrays(GL_POINTS, 0, SIZE);
          glFinish(); // A program with a window swaps its buffers here.
        }
      }
      checkPicture(FRAMES / 10f);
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

  /** A program with a window has no need of this. */
  private static void drawOffScreen() {
    int picture = glGenRenderbuffers();
    glBindRenderbuffer(GL_RENDERBUFFER, picture);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIZE, SIZE);
    glBindFramebuffer(GL_FRAMEBUFFER, glGenFramebuffers());
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture);
    glViewport(0, 0, SIZE, SIZE);
  }

  /** Each column has one lit pixel, at the wave's height. */
  private static void checkPicture(float phase) {
    int[] pixels = new int[SIZE * SIZE];
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int column = 0; column < SIZE; column++) {
      double x = (column + 0.5) / SIZE * 2 - 1;
      double height = (0.8 * Math.sin(6 * x + phase) + 1) / 2 * SIZE;
      int row = 0;
      while (row < SIZE && pixels[row * SIZE + column] == 0) {
        row++;
      }
      if (Math.abs(row + 0.5 - height) > 1) {
        throw new IllegalStateException("Wrong result: column " + column + " is lit at " + row);
      }
    }
  }
}
