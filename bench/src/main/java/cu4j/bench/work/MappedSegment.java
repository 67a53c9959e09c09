package cu4j.bench.work;

import cu4j.DeviceBuffer;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A file as a memory segment, by reflection, since the benchmarks are compiled for Java 17. */
@State(Scope.Thread)
public class MappedSegment {
  private AutoCloseable arena = () -> {};

  /** Maps the file anew, as a program that loads it does, so no page is in place yet. */
  void upload(Path file, DeviceBuffer<?> target) throws IOException, ReflectiveOperationException {
    Class<?> arenas = Class.forName("java.lang.foreign.Arena");
    Class<?> segments = Class.forName("java.lang.foreign.MemorySegment");
    arena = (AutoCloseable) arenas.getMethod("ofShared").invoke(null);
    try (FileChannel channel = FileChannel.open(file)) {
      Object segment =
          FileChannel.class
              .getMethod("map", MapMode.class, long.class, long.class, arenas)
              .invoke(channel, MapMode.READ_ONLY, 0L, channel.size(), arena);
      Class.forName("cu4j.Segments")
          .getMethod("copy", segments, DeviceBuffer.class)
          .invoke(null, segment, target);
    }
  }

  /** The JDK's unmapping is no part of the copy, so it is not timed. */
  @TearDown(Level.Invocation)
  public void unmap() throws Exception {
    arena.close();
  }
}
