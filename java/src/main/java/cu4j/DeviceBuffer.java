package cu4j;

import static java.util.Objects.requireNonNull;

import cu4j.internal.driver.ArgumentBlock;
import cu4j.internal.transfer.HalfFormat;
import cu4j.internal.transfer.HostFiles;
import cu4j.internal.transfer.HostMemory;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.driver.CUdeviceptr;

/**
 * Elements of one type in memory that kernels can reach. A {@link Gpu} makes them.
 *
 * <p>Fills and copies between buffers are queued on the current stream. Whatever involves the host
 * follows all work on the buffer, on every stream, and all that comes later sees its result.
 *
 * @param <A> the Java array that holds the same elements, such as {@code float[]}
 */
public abstract sealed class DeviceBuffer<A> implements AutoCloseable
    permits DeviceBytes,
        DeviceShorts,
        DeviceInts,
        DeviceLongs,
        DeviceFloats,
        DeviceDoubles,
        DeviceHalves,
        DeviceBfloats {
  /** The longest array that every JVM can make. */
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  final Region region;
  final Allocation allocation;
  private final long address;
  private final Element<A, ?> element;
  private final int elementSize;
  private final boolean owner;

  DeviceBuffer(Region region, Element<A, ?> element, boolean owner) {
    this.region = region;
    allocation = region.allocation();
    address = Addresses.of(region.pointer());
    this.element = element;
    elementSize = element.size();
    this.owner = owner;
  }

  /**
   * Counts the elements.
   *
   * @return how many there are
   */
  public final long length() {
    return region.bytes() / elementSize;
  }

  /**
   * Views a part of this buffer. The view lives as long as the buffer, and needs no closing.
   *
   * @param start the index of its first element
   * @param length how many elements it has
   * @return a buffer over the same memory
   */
  public abstract DeviceBuffer<A> slice(long start, long length);

  /**
   * Copies the elements into a new array.
   *
   * @return the array
   */
  public final A toArray() {
    A array = element.array().apply(arrayLength());
    copyTo(array);
    return array;
  }

  /**
   * Queues a copy of the elements into a new array, with no thread waiting for it. The copy follows
   * all work on the buffer and takes its place in the current stream, so the buffer may be closed,
   * or changed on that stream, as soon as this returns.
   *
   * @return a future of the array, on the terms of {@link GpuStream#completion}
   */
  public final CompletableFuture<A> toArrayAsync() {
    var unused = arrayLength();
    try (Operation operation = HostAccess.begin(allocation)) {
      return ArrayCopies.downloadLater(operation, region, element);
    } catch (CudaException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Copies the elements into an array.
   *
   * @param target an array of this buffer's length
   */
  public final void copyTo(A target) {
    checkSameLength("array", Array.getLength(requireNonNull(target, "target")));
    copyTo(target, 0);
  }

  /**
   * Copies all the elements into a part of an array.
   *
   * @param target the array
   * @param offset where the first element goes
   */
  public final void copyTo(A target, int offset) {
    transfer(requireNonNull(target, "target"), offset, false);
  }

  /**
   * Copies the elements' bytes into a buffer, and leaves its position alone.
   *
   * @param target a heap, direct or mapped buffer with just that many bytes remaining
   */
  public final void copyTo(ByteBuffer target) {
    requireNonNull(target, "target");
    HostCopies.copy(region, false, () -> HostMemory.ofBuffer(target, true));
  }

  /**
   * Makes the elements' bytes the whole content of a file.
   *
   * @param file a regular file, which is made if there is none
   * @throws java.io.UncheckedIOException if it cannot be written
   */
  public final void copyTo(Path file) {
    copyTo(file, 0);
    HostFiles.truncate(file, region.bytes());
  }

  /**
   * Writes the elements' bytes into a part of a file, and leaves the rest of it alone.
   *
   * @param file a regular file, which is made or lengthened as needed
   * @param position where the first byte goes
   * @throws java.io.UncheckedIOException if it cannot be written
   */
  public final void copyTo(Path file, long position) {
    HostCopies.copy(region, false, () -> HostFiles.write(file, position, region.bytes()));
  }

  /**
   * Sets the elements from a buffer's bytes, and leaves its position alone.
   *
   * @param source a heap, direct or mapped buffer with just that many bytes remaining
   */
  public final void copyFrom(ByteBuffer source) {
    requireNonNull(source, "source");
    HostCopies.copy(region, true, () -> HostMemory.ofBuffer(source, false));
  }

  /**
   * Sets all the elements from a part of a file.
   *
   * @param file a regular file
   * @param position where the first byte is
   * @throws java.io.UncheckedIOException if the file cannot be read, or ends before the part does
   */
  public final void copyFrom(Path file, long position) {
    HostCopies.copy(region, true, () -> HostFiles.read(file, position, region.bytes()));
  }

  /**
   * Sets the elements from an array.
   *
   * @param source an array of this buffer's length
   */
  public final void copyFrom(A source) {
    checkSameLength("array", Array.getLength(requireNonNull(source, "source")));
    copyFrom(source, 0);
  }

  /**
   * Sets all the elements from a part of an array.
   *
   * @param source the array
   * @param offset where the first element is
   */
  public final void copyFrom(A source, int offset) {
    transfer(requireNonNull(source, "source"), offset, true);
  }

  /**
   * Queues a copy from another buffer. If that belongs to another Gpu, the copy keeps its order
   * with the current streams of both.
   *
   * @param source a buffer of the same length, in any memory of any Gpu, that does not overlap this
   */
  public final void copyFrom(DeviceBuffer<A> source) {
    if (requireNonNull(source, "source").getClass() != getClass()) {
      throw new IllegalArgumentException("Cannot copy " + source + " into " + this);
    }
    checkSameLength("source", source.length());
    region.copyFrom(source.region);
  }

  /**
   * Gives this buffer to {@code jcuda.*} calls. Closing the buffer waits for their work only if
   * they queue it on the current stream.
   *
   * @return a pointer to the first element that owns nothing, valid until the buffer is closed
   */
  public final CUdeviceptr pointer() {
    try (Operation operation = Operation.recordable(allocation.context)) {
      operation.queue(stream -> operation.use(allocation));
      allocation.share();
      return allocation.base.withByteOffset(region.offset());
    }
  }

  /**
   * Gives this buffer to native code, on the same terms as {@link #pointer}.
   *
   * @return the address of the first element
   */
  public final long address() {
    return Addresses.of(pointer());
  }

  /**
   * Frees the memory as soon as the work queued on it is done, on whichever streams. This does
   * nothing to a slice or another view, and wrapped memory is left to its owner.
   */
  @Override
  public final void close() {
    if (owner) {
      allocation.context.close(allocation.lifetime);
    }
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "[" + length() + "]";
  }

  /** Returns the memory, for a kernel of that Gpu. */
  final Allocation allocationOn(GpuContext context) {
    if (allocation.context != context) {
      throw new IllegalArgumentException(
          this + " belongs to another Gpu. Copy it to a buffer of the kernel's Gpu first.");
    }
    return allocation;
  }

  /** Makes this a kernel's argument, or a field of one. */
  final void put(Operation operation, ArgumentBlock block, int index, int offset) {
    operation.use(allocationOn(operation.stream.context));
    putAddress(block, index, offset);
  }

  /** The same for a caller that holds this, and sees to its uses. */
  final void putAddress(ArgumentBlock block, int index, int offset) {
    if (allocation.isShared()) {
      block.putPointer(index, offset, region.pointer());
    } else {
      block.putLong(index, offset, address);
    }
  }

  final Region sliceRegion(long start, long length) {
    Objects.checkFromIndexSize(start, length, length());
    return region.slice(start * elementSize, length * elementSize);
  }

  final void fillWithBits(long bits) {
    region.fill(bits, elementSize);
  }

  final void lendToHost(Consumer<ByteBuffer> action) {
    HostAccess.lend(region, elementSize, action);
  }

  final void convert(float[] values, HalfFormat format, boolean toBuffer) {
    checkSameLength("array", values.length);
    HostCopies.copy(region, toBuffer, () -> HostMemory.ofFloats(values, format));
  }

  final int arrayLength() {
    if (length() > MAX_ARRAY_LENGTH) {
      throw new IllegalStateException(this + " is longer than a Java array. Slice it first.");
    }
    return (int) length();
  }

  private void checkSameLength(String other, long length) {
    if (length != length()) {
      throw new IllegalArgumentException(
          "The %s has %s elements, and %s has %s. To copy a part, use a slice or an offset."
              .formatted(other, length, this, length()));
    }
  }

  private void transfer(A array, int offset, boolean toBuffer) {
    Objects.checkFromIndexSize(offset, length(), Array.getLength(array));
    try (Operation operation = HostAccess.begin(allocation)) {
      if (toBuffer) {
        ArrayCopies.upload(operation, region, element, array, offset);
      } else {
        ArrayCopies.download(operation, region, element, array, offset);
      }
    }
  }
}
