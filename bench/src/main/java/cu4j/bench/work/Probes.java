package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Things that happen once in a process, and so are no work for JMH. All give nanoseconds. */
final class Probes {
  private static final long KERNEL_NANOSECONDS = 2_000_000_000L;

  private Probes() {}

  /** Everything before cuInit, the opening of the driver included. */
  static long load() {
    long start = System.nanoTime();
    cuDriverGetVersion(new int[1]);
    return System.nanoTime() - start;
  }

  static long firstCopy(long bytes) {
    CUdeviceptr device = Device.allocate(bytes);
    HostMemory host = HostMemory.part(HostMemory.Kind.HEAP, bytes, 0, 1);
    host.stamp(1);
    long start = System.nanoTime();
    cuMemcpyHtoD(device, host.pointer(), bytes);
    long time = System.nanoTime() - start;
    host.stamp(0);
    cuMemcpyDtoH(host.pointer(), device, bytes);
    host.checkStamps(1);
    cuMemFree(device);
    return time;
  }

  /** The longest that an allocating thread stands still while a copy waits for a kernel. */
  static long longestPause(long bytes) throws InterruptedException {
    CUdeviceptr device = Device.allocate(bytes);
    Pointer host = HostMemory.part(HostMemory.Kind.HEAP, bytes, 0, 1).pointer();
    // Moving the young array would be a pause of the program's own making.
    System.gc();
    var done = new AtomicBoolean();
    var longest = new AtomicLong();
    var allocator =
        new Thread(
            () -> {
              byte[][] recent = new byte[16][];
              for (long turn = 0, last = System.nanoTime(); !done.get(); turn++) {
                recent[(int) (turn % recent.length)] = new byte[16 << 10];
                long now = System.nanoTime();
                longest.accumulateAndGet(now - last, Math::max);
                last = now;
              }
            });
    allocator.start();
    Pointer arguments = Pointer.to(Pointer.to(new long[] {KERNEL_NANOSECONDS}));
    try {
      cuLaunchKernel(Device.SPIN, 1, 1, 1, 1, 1, 1, 0, null, arguments, null);
      longest.set(0);
      cuMemcpyDtoH(host, device, bytes);
    } finally {
      done.set(true);
      allocator.join();
    }
    cuMemFree(device);
    return longest.get();
  }

  /** The CPU time that the workers use in the half second from 20 ms after a copy. */
  static long idleCpu(long bytes) throws InterruptedException {
    firstCopy(bytes);
    List<Thread> workers =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("cu4j-transfer"))
            .toList();
    if (workers.isEmpty()) {
      throw new IllegalStateException("The copy started no workers");
    }
    Thread.sleep(20);
    long before = cpuTime(workers);
    Thread.sleep(500);
    return cpuTime(workers) - before;
  }

  @SuppressWarnings("deprecation") // Thread.threadId is newer than Java 17.
  private static long cpuTime(List<Thread> threads) {
    var clock = ManagementFactory.getThreadMXBean();
    return threads.stream().mapToLong(thread -> clock.getThreadCpuTime(thread.getId())).sum();
  }
}
