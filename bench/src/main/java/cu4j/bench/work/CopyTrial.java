package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;

import java.nio.FloatBuffer;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import org.openjdk.jmh.infra.ThreadParams;

/** Checks what a copy delivered. A benchmark's name gives its kind of memory and its direction. */
public abstract class CopyTrial extends Trial {
  private static final AtomicInteger trials = new AtomicInteger();

  HostMemory host = new HostMemory(new Pointer(), FloatBuffer.allocate(0));
  private final int stamp = trials.incrementAndGet();
  private boolean toDevice;

  @Override
  void prepare(String method, ThreadParams thread) {
    String name = method.toUpperCase(Locale.ROOT);
    toDevice = name.endsWith("UP");
    String prefix = name.replaceFirst("UP$|DOWN$", "");
    var kind = prefix.isEmpty() ? HostMemory.Kind.HEAP : HostMemory.Kind.valueOf(prefix);
    host = HostMemory.part(kind, bytes, thread.getThreadIndex(), thread.getThreadCount());
    host.stamp(stamp);
    if (!toDevice) {
      copyUp();
      host.stamp(0);
    }
  }

  @Override
  void finish() {
    if (toDevice) {
      host.stamp(0);
      copyDown();
    }
    host.checkStamps(stamp);
  }

  final void copyUp() {
    cuMemcpyHtoD(device, host.pointer(), bytes);
  }

  final void copyDown() {
    cuMemcpyDtoH(host.pointer(), device, bytes);
  }
}
