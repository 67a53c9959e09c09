package cu4j.internal.compile;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import jcuda.CudaException;
import org.jspecify.annotations.Nullable;

/** Reads sources and module images, with a size limit and errors that name the file. */
public final class InputFiles {
  /** The largest source or image that we read, in bytes. */
  public static final int MAX_BYTES = 1 << 30;

  private InputFiles() {}

  public static byte[] read(Path file) {
    Path absolute = file.toAbsolutePath();
    if (Files.isDirectory(absolute)) {
      throw new CudaException(absolute + " is a folder, not a file");
    }
    try (InputStream in = Files.newInputStream(absolute)) {
      checkSize(Files.size(absolute), absolute.toString());
      return read(in, absolute.toString());
    } catch (NoSuchFileException e) {
      throw new CudaException("There is no file " + absolute, e);
    } catch (IOException e) {
      throw new CudaException("Cannot read " + absolute + ": " + e, e);
    }
  }

  /** Reads to the end of the stream, and leaves it open. */
  public static byte[] read(InputStream in, String name) {
    try {
      byte[] bytes = in.readNBytes(MAX_BYTES);
      checkSize(in.read() < 0 ? bytes.length : MAX_BYTES + 1L, name);
      return bytes;
    } catch (IOException e) {
      throw new CudaException("Cannot read " + name + ": " + e, e);
    }
  }

  /** Reads the resource that {@code owner.getResource(name)} finds. */
  public static byte[] read(Class<?> owner, String name) {
    byte[] bytes = readIfPresent(owner, name);
    if (bytes == null) {
      throw new CudaException(
          "There is no resource "
              + absoluteName(owner, name)
              + " on the class path of "
              + owner.getName()
              + ". A name with no leading slash starts from that class's package, and a named"
              + " module must open the resource's package.");
    }
    return bytes;
  }

  static byte @Nullable [] readIfPresent(Class<?> owner, String name) {
    try (InputStream in = owner.getResourceAsStream(name)) {
      return in == null ? null : read(in, name);
    } catch (IOException e) {
      throw new CudaException("Cannot read the resource " + name + ": " + e, e);
    }
  }

  static String absoluteName(Class<?> owner, String name) {
    if (name.startsWith("/")) {
      return name;
    }
    String folder = owner.getPackageName().replace('.', '/');
    return folder.isEmpty() ? "/" + name : "/" + folder + "/" + name;
  }

  static void checkSize(long size, String name) {
    if (size > MAX_BYTES) {
      throw new CudaException(name + " is larger than the limit of 1 GiB");
    }
  }
}
