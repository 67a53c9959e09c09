package cu4j.bench.work;

import cu4j.DeviceBytes;
import cu4j.Gpu;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Copies between the device and a file in the page cache, a mapping of it, or a direct buffer. */
@State(Scope.Thread)
public class FileCopies {
  private static final Gpu GPU = Gpu.open();
  private static final int BLOCK = 1 << 20;

  // Kept between trials, since touching the memory takes longer than they do.
  private static ByteBuffer direct = ByteBuffer.allocateDirect(0);

  @Param("1048576")
  public long bytes;

  private final byte[] block = new byte[BLOCK];
  private DeviceBytes device;
  private Path file;
  private ByteBuffer host;
  private String method;

  private static ByteBuffer directBuffer(int size) {
    if (direct.capacity() != size) {
      direct = ByteBuffer.allocateDirect(size);
    }
    return direct;
  }

  @Setup
  public void begin(BenchmarkParams benchmark) throws IOException {
    method = benchmark.getBenchmark().replaceFirst(".*\\.", "");
    new SplittableRandom().nextBytes(block);
    device = GPU.bytes(bytes);
    for (long at = 0; at < bytes; at += BLOCK) {
      device.slice(at, BLOCK).copyFrom(block);
    }
    file = Files.createTempFile("cu4j-bench", ".bin");
    if (method.startsWith("buffer")) {
      host = directBuffer((int) bytes);
      device.copyTo(host);
    } else {
      device.copyTo(file);
      // A buffer ends at 2 GiB, and only the last block is compared.
      long mapped = method.equals("mappedUp") ? bytes : BLOCK;
      try (FileChannel channel = FileChannel.open(file)) {
        host = channel.map(FileChannel.MapMode.READ_ONLY, bytes - mapped, mapped);
      }
    }
    // What the trial copies to must differ from what it copies.
    block[0]++;
    if (method.endsWith("Down")) {
      device.slice(bytes - BLOCK, BLOCK).copyFrom(block);
    } else {
      device.fill((byte) 0);
    }
  }

  @TearDown
  public void end() throws IOException {
    try (DeviceBytes finished = device) {
      ByteBuffer arrived = ByteBuffer.wrap(finished.slice(bytes - BLOCK, BLOCK).toArray());
      if (!arrived.equals(host.slice(host.capacity() - BLOCK, BLOCK))) {
        throw new IllegalStateException("The last block did not arrive");
      }
    } finally {
      // The mapping lasts until it is collected, and would keep the disk's space until then.
      Files.write(file, new byte[0]);
      Files.delete(file);
    }
  }

  @Benchmark
  public void fileUp() {
    device.copyFrom(file, 0);
  }

  @Benchmark
  public void fileDown() {
    device.copyTo(file);
  }

  @Benchmark
  public void mappedUp() {
    device.copyFrom(host);
  }

  @Benchmark
  public void segmentUp(MappedSegment segment) throws IOException, ReflectiveOperationException {
    segment.upload(file, device);
  }

  @Benchmark
  public void bufferUp() {
    device.copyFrom(host);
  }

  @Benchmark
  public void bufferDown() {
    device.copyTo(host);
  }
}
