package cu4j.internal.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import jcuda.CudaException;
import org.jspecify.annotations.Nullable;

/**
 * CUDA source in one clean form, however it was saved.
 *
 * @param name what the compiler's messages call it
 * @param text the source, with no byte-order mark and with line feeds only
 * @param origin where its quoted includes are looked for first
 */
public record SourceText(String name, String text, @Nullable Origin origin) {
  /** Where a source or header came from. */
  public sealed interface Origin {}

  /** A file, by its absolute path. */
  public record InFile(Path file) implements Origin {}

  /** A class-path resource, by its absolute name. */
  public record InResource(Class<?> owner, String name) implements Origin {}

  private static final char BYTE_ORDER_MARK = 0xFEFF;
  private static final char DOS_END_OF_FILE = 0x1A;

  public static SourceText of(String text, String name) {
    return checked(name, text, null);
  }

  public static SourceText read(Path file) {
    Path absolute = file.toAbsolutePath();
    return checked(absolute.toString(), decode(InputFiles.read(absolute)), new InFile(absolute));
  }

  public static SourceText read(Class<?> owner, String resource) {
    String name = InputFiles.absoluteName(owner, resource);
    String text = decode(InputFiles.read(owner, resource));
    return checked(name.substring(1), text, new InResource(owner, name));
  }

  private static SourceText checked(String name, String raw, @Nullable Origin origin) {
    InputFiles.checkSize(raw.length(), name);
    String text = normalise(raw);
    if (text.isBlank()) {
      throw new CudaException(name + " is empty: there is no CUDA source to compile");
    }
    if (text.indexOf('\0') >= 0) {
      throw new CudaException(
          name + " is not CUDA source: it holds NUL bytes. Load a cubin instead of compiling it.");
    }
    return new SourceText(name, text, origin);
  }

  /** Decodes UTF-8, UTF-16 or UTF-32, and anything else as Latin-1. */
  static String decode(byte[] bytes) {
    Charset wide = wideEncoding(bytes);
    if (wide != null) {
      return new String(bytes, wide);
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      // Code is ASCII in every single-byte code page, so only comments can come out differently.
      return new String(bytes, ISO_8859_1);
    }
  }

  /** With no byte-order mark, the zero bytes round the first character, which is ASCII, tell. */
  private static @Nullable Charset wideEncoding(byte[] bytes) {
    if (bytes.length < Integer.BYTES) {
      return null;
    }
    int head = ByteBuffer.wrap(bytes).getInt();
    if (head == 0xFFFE0000 || (head & 0x00FFFFFF) == 0) {
      return Charset.forName("UTF-32LE");
    }
    if (head >>> 16 == 0) {
      return Charset.forName("UTF-32BE");
    }
    if (head >>> 16 == 0xFFFE || bytes[1] == 0) {
      return UTF_16LE;
    }
    return head >>> 16 == 0xFEFF || bytes[0] == 0 ? UTF_16BE : null;
  }

  static String normalise(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && text.charAt(start) == BYTE_ORDER_MARK) {
      start++;
    }
    while (end > start && (text.charAt(end - 1) == 0 || text.charAt(end - 1) == DOS_END_OF_FILE)) {
      end--;
    }
    // A file that was converted to CRLF twice has two returns before each line feed.
    return text.substring(start, end)
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', '\n');
  }
}
