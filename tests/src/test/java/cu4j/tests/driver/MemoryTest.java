package cu4j.tests.driver;

import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_CONTEXT;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_PORTABLE;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTREGISTER_DEVICEMAP;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemGetAddressRange;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemHostGetDevicePointer;
import static jcuda.driver.JCudaDriver.cuMemHostGetFlags;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemHostUnregister;
import static jcuda.driver.JCudaDriver.cuMemsetD16;
import static jcuda.driver.JCudaDriver.cuMemsetD16Async;
import static jcuda.driver.JCudaDriver.cuMemsetD2D16;
import static jcuda.driver.JCudaDriver.cuMemsetD2D16Async;
import static jcuda.driver.JCudaDriver.cuMemsetD2D32;
import static jcuda.driver.JCudaDriver.cuMemsetD2D32Async;
import static jcuda.driver.JCudaDriver.cuMemsetD2D8;
import static jcuda.driver.JCudaDriver.cuMemsetD2D8Async;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuMemsetD8;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuPointerGetAttribute;
import static jcuda.driver.JCudaDriver.cuPointerGetAttributes;
import static jcuda.driver.JCudaDriver.cuPointerSetAttribute;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

class MemoryTest extends DriverFixture {
  @Test
  void findsTheAllocationAroundAnAddress() {
    CUdeviceptr memory = zeros(256);
    var base = new CUdeviceptr();
    assertThat(longFrom(size -> cuMemGetAddressRange(base, size, memory.withByteOffset(40))))
        .isEqualTo(1024);
    assertThat(base).isEqualTo(memory);
    cuMemFree(memory);
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuMemsetD8(memory, (byte) 0, 1));
  }

  @Test
  void padsRows() {
    long[] pitch = new long[1];
    CUdeviceptr rows = own(new CUdeviceptr(), p -> cuMemAllocPitch(p, pitch, 100, 3, 4));
    assertThat(pitch[0]).isGreaterThan(100);
    cuMemsetD2D32(rows, pitch[0], 6, 25, 3);
    assertHolds(rows.withByteOffset(2 * pitch[0] + 96), 6);
  }

  private void assertDeviceWrites(Pointer host, IntBuffer view) {
    var mapped = filled(new CUdeviceptr(), p -> cuMemHostGetDevicePointer(p, host, 0));
    view.put(0, 5);
    launch(add(), 1, null, addArguments(mapped, 3));
    cuCtxSynchronize();
    assertThat(view.get(0)).isEqualTo(8);
  }

  @Test
  void aKernelWritesToPinnedMemory() {
    int flags = CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_PORTABLE;
    // A small allocation may share a block, and then reports that block's flags.
    Pointer host = filled(new Pointer(), p -> cuMemHostAlloc(p, 8 << 20, flags));
    afterwards(() -> cuMemFreeHost(host));
    assertThat(intFrom(given -> cuMemHostGetFlags(given, host))).isEqualTo(flags);
    assertDeviceWrites(host, intsOf(host));
  }

  @Test
  void aKernelWritesToARegisteredBuffer() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(3 * 4096).alignedSlice(4096);
    Pointer host = Pointer.to(buffer);
    cuMemHostRegister(host, 4096, CU_MEMHOSTREGISTER_DEVICEMAP);
    assertDeviceWrites(host, buffer.order(ByteOrder.nativeOrder()).asIntBuffer());
    cuMemHostUnregister(host);
    assertFails(
        CUDA_ERROR_INVALID_VALUE, () -> cuMemHostGetDevicePointer(new CUdeviceptr(), host, 0));
  }

  @Test
  void setsAndGetsAPointersAttributes() {
    CUdeviceptr memory = zeros(64);
    cuPointerSetAttribute(Pointer.to(new int[] {1}), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
    int[] synchronous = new int[1];
    cuPointerGetAttribute(Pointer.to(synchronous), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
    assertThat(synchronous).containsExactly(1);
    var owner = new CUcontext();
    int[] type = new int[1];
    long[] size = new long[1];
    int[] attributes = {
      CU_POINTER_ATTRIBUTE_CONTEXT,
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
      CU_POINTER_ATTRIBUTE_RANGE_SIZE
    };
    Pointer places = Pointer.to(Pointer.to(owner), Pointer.to(type), Pointer.to(size));
    cuPointerGetAttributes(3, attributes, places, memory);
    assertThat(owner).isEqualTo(context());
    assertThat(type).containsExactly(CU_MEMORYTYPE_DEVICE);
    assertThat(size).containsExactly(256);
  }

  @Test
  void fillsElementsOfEachWidth() {
    CUdeviceptr memory = zeros(6);
    CUstream stream = stream();
    cuMemsetD8(memory, (byte) 0x81, 3);
    cuMemsetD16(memory.withByteOffset(4), (short) 0x8102, 1);
    cuMemsetD32(memory.withByteOffset(8), 0x81020304, 1);
    cuMemsetD8Async(memory.withByteOffset(12), (byte) 5, 2, stream);
    cuMemsetD16Async(memory.withByteOffset(16), (short) 6, 2, stream);
    cuMemsetD32Async(memory.withByteOffset(20), 7, 1, stream);
    assertHolds(memory, 0x818181, 0x8102, 0x81020304, 0x0505, 0x60006, 7);
  }

  private void assertFillsColumn(int expected, Consumer<CUdeviceptr> fill) {
    CUdeviceptr rows = zeros(4);
    fill.accept(rows);
    assertHolds(rows, expected, 0, expected, 0);
  }

  @Test
  void fillsRectanglesOfEachWidth() {
    CUstream stream = stream();
    assertFillsColumn(0x010101, rows -> cuMemsetD2D8(rows, 8, (byte) 1, 3, 2));
    assertFillsColumn(0x0102, rows -> cuMemsetD2D16(rows, 8, (short) 0x0102, 1, 2));
    assertFillsColumn(-3, rows -> cuMemsetD2D32(rows, 8, -3, 1, 2));
    assertFillsColumn(0x04, rows -> cuMemsetD2D8Async(rows, 8, (byte) 4, 1, 2, stream));
    assertFillsColumn(0x05, rows -> cuMemsetD2D16Async(rows, 8, (short) 5, 1, 2, stream));
    assertFillsColumn(-6, rows -> cuMemsetD2D32Async(rows, 8, -6, 1, 2, stream));
  }
}
