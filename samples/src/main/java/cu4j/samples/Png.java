package cu4j.samples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;

/** Writes a PNG file. ImageIO would need java.desktop, which small server runtimes leave out. */
final class Png {
  private static final long SIGNATURE = 0x89504E470D0A1A0AL;
  private static final byte BITS_PER_CHANNEL = 8;
  private static final byte RGB = 2;
  private static final int HEADER_BYTES = 13;
  private static final int NO_FILTER = 0;

  private Png() {}

  /** Takes the pixels as 0xRRGGBB, row after row. */
  static void write(Path file, int width, int[] pixels) throws IOException {
    ByteArrayOutputStream rows = new ByteArrayOutputStream();
    for (int i = 0; i < pixels.length; i++) {
      if (i % width == 0) {
        rows.write(NO_FILTER);
      }
      rows.write(pixels[i] >> 16);
      rows.write(pixels[i] >> 8);
      rows.write(pixels[i]);
    }
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream deflater = new DeflaterOutputStream(compressed)) {
      rows.writeTo(deflater);
    }
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    header.putInt(width).putInt(pixels.length / width).put(BITS_PER_CHANNEL).put(RGB);
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
      out.writeLong(SIGNATURE);
      writeChunk(out, "IHDR", header.array());
      writeChunk(out, "IDAT", compressed.toByteArray());
      writeChunk(out, "IEND", new byte[0]);
    }
  }

  private static void writeChunk(DataOutputStream out, String type, byte[] data)
      throws IOException {
    CRC32 crc = new CRC32();
    crc.update(type.getBytes(ISO_8859_1));
    crc.update(data);
    out.writeInt(data.length);
    out.writeBytes(type);
    out.write(data);
    out.writeInt((int) crc.getValue());
  }
}
