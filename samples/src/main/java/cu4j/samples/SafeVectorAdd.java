package cu4j.samples;

import cu4j.DeviceFloats;
import cu4j.Gpu;
import cu4j.Grid;
import java.util.Arrays;

/**
 * Adds two vectors on the GPU with the safe API. {@link VectorAdd} is the same in JCuda's style.
 */
public final class SafeVectorAdd {
  private SafeVectorAdd() {}

  interface Kernels {
    void vectorAdd(Grid grid, int n, DeviceFloats a, DeviceFloats b, DeviceFloats sum);
  }

  static float[] add(float[] x, float[] y) {
    try (Gpu gpu = Gpu.open()) {
      DeviceFloats sum = gpu.floats(x.length);
      Kernels kernels = Samples.module(gpu, "vector_add").bind(Kernels.class);
      kernels.vectorAdd(Grid.covering(x.length), x.length, gpu.upload(x), gpu.upload(y), sum);
      return sum.toArray();
    }
  }

  public static void main(String[] args) {
    float[] sum = add(new float[] {1, 2, 3}, new float[] {10, 20, 30});
    Samples.check(Arrays.equals(sum, new float[] {11, 22, 33}), Arrays.toString(sum));
    System.out.println("vectorAdd with the safe API: " + Arrays.toString(sum) + " is correct");
  }
}
