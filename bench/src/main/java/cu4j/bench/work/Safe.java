package cu4j.bench.work;

import cu4j.DeviceFloats;
import cu4j.Gpu;
import cu4j.Grid;
import cu4j.Source;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Package {@code cu4j}, used from a thread that has no current context. */
@State(Scope.Thread)
public class Safe {
  private static final Gpu GPU = Gpu.open();
  private static final Kernels KERNELS = GPU.load(Path.of(Device.PTX)).bind(Kernels.class);
  private static final DeviceFloats FLOATS = GPU.floats(1);
  private static final Source SOURCE = Source.resource(Safe.class, "/kernels/matrix_mul.cu");

  @Param("200")
  public int batch;

  interface Kernels {
    void empty4(Grid grid, int n, DeviceFloats a, DeviceFloats b, DeviceFloats c);
  }

  @Setup(Level.Invocation)
  public void drain() {
    GPU.synchronize();
  }

  @Benchmark
  public void launch4() {
    for (int i = 0; i < batch; i++) {
      KERNELS.empty4(Grid.of(1, 1), i, FLOATS, FLOATS, FLOATS);
    }
  }

  @Benchmark
  public void cachedCompile() {
    GPU.compile(SOURCE).close();
  }

  @Benchmark
  public void coldCompile() {
    GPU.compile(SOURCE.define("NEVER_SEEN", System.nanoTime())).close();
  }
}
