package cu4j.tests.driver;

import static jcuda.driver.CUmemcpy3DOperandType.CU_MEMCPY_OPERAND_TYPE_ARRAY;
import static jcuda.driver.CUmemcpy3DOperandType.CU_MEMCPY_OPERAND_TYPE_POINTER;
import static jcuda.driver.CUmemcpySrcAccessOrder.CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemcpy;
import static jcuda.driver.JCudaDriver.cuMemcpy2DAsync;
import static jcuda.driver.JCudaDriver.cuMemcpy3D;
import static jcuda.driver.JCudaDriver.cuMemcpy3DAsync;
import static jcuda.driver.JCudaDriver.cuMemcpy3DBatchAsync;
import static jcuda.driver.JCudaDriver.cuMemcpy3DPeer;
import static jcuda.driver.JCudaDriver.cuMemcpy3DPeerAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyBatchAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoAAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyPeer;
import static jcuda.driver.JCudaDriver.cuMemcpyPeerAsync;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D_BATCH_OP;
import jcuda.driver.CUDA_MEMCPY3D_PEER;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemcpyAttributes;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest extends DriverFixture {
  private void assertCopiesTwoInts(BiConsumer<CUdeviceptr, CUdeviceptr> copy) {
    CUdeviceptr to = zeros(3);
    copy.accept(to, ints(1, 2, 3));
    assertHolds(to, 1, 2, 0);
  }

  @Test
  void copiesWithinTheDevice() {
    CUstream stream = stream();
    assertCopiesTwoInts((to, from) -> cuMemcpy(to, from, 8));
    assertCopiesTwoInts((to, from) -> cuMemcpyDtoD(to, from, 8));
    assertCopiesTwoInts((to, from) -> cuMemcpyPeer(to, context(), from, context(), 8));
    assertCopiesTwoInts((to, from) -> cuMemcpyAsync(to, from, 8, stream));
    assertCopiesTwoInts((to, from) -> cuMemcpyDtoDAsync(to, from, 8, stream));
    assertCopiesTwoInts((to, from) -> cuMemcpyPeerAsync(to, context(), from, context(), 8, stream));
    assertCopiesTwoInts((to, from) -> cuMemcpy3D(rowCopy(to, from, 2)));
    assertCopiesTwoInts((to, from) -> cuMemcpy3DAsync(rowCopy(to, from, 2), stream));
    assertCopiesTwoInts((to, from) -> cuMemcpy3DPeer(peerCopy(to, from)));
    assertCopiesTwoInts((to, from) -> cuMemcpy3DPeerAsync(peerCopy(to, from), stream));
  }

  private static CUDA_MEMCPY3D_PEER peerCopy(CUdeviceptr to, CUdeviceptr from) {
    var copy = new CUDA_MEMCPY3D_PEER();
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = from;
    copy.srcContext = context();
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = to;
    copy.dstContext = context();
    copy.WidthInBytes = 8;
    copy.Height = 1;
    copy.Depth = 1;
    return copy;
  }

  @Test
  void copiesPinnedMemoryInAStream() {
    CUstream stream = stream();
    CUdeviceptr memory = zeros(2);
    Pointer back = pinned(0, 0);
    cuMemcpyHtoDAsync(memory, pinned(8, 9), 8, stream);
    cuMemcpyDtoHAsync(back, memory, 8, stream);
    cuStreamSynchronize(stream);
    assertThat(intsOf(back)).isEqualTo(IntBuffer.wrap(new int[] {8, 9}));
  }

  @Test
  void copiesThroughArrays() {
    CUarray first = array(shape(4, 0, 0, 0));
    CUarray second = array(shape(4, 0, 0, 0));
    cuMemcpyHtoA(first, 0, Pointer.to(new int[] {1, 2, 3, 4}), 16);
    cuMemcpyDtoA(first, 4, ints(20), 4);
    cuMemcpyAtoA(second, 4, first, 0, 12);
    CUdeviceptr memory = zeros(3);
    cuMemcpyAtoD(memory, second, 4, 12);
    assertHolds(memory, 1, 20, 3);
    assertThat(filled(new int[2], host -> cuMemcpyAtoH(Pointer.to(host), second, 8, 8)))
        .containsExactly(20, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesThroughAnArrayInAStream(boolean onHeap) {
    CUstream stream = stream();
    CUarray array = array(shape(4, 0, 0, 0));
    int[] heap = new int[1];
    Pointer back = onHeap ? Pointer.to(heap) : pinned(0);
    cuMemcpyHtoAAsync(array, 4, onHeap ? Pointer.to(new int[] {5, 6}) : pinned(5, 6), 8, stream);
    cuMemcpyAtoHAsync(back, array, 8, 4, stream);
    cuStreamSynchronize(stream);
    assertThat(onHeap ? heap[0] : intsOf(back).get(0)).isEqualTo(6);
  }

  private void assertCopiesRectangle(Consumer<CUDA_MEMCPY2D> call) {
    int[] host = {-1, -1, -1, -1};
    var copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = ints(1, 2, 3, 4, 5, 6, 7, 8, 9);
    copy.srcPitch = 12;
    copy.srcXInBytes = 8;
    copy.srcY = 1;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = Pointer.to(host);
    copy.dstPitch = 8;
    copy.dstXInBytes = 4;
    copy.WidthInBytes = 4;
    copy.Height = 2;
    call.accept(copy);
    cuCtxSynchronize();
    assertThat(host).containsExactly(-1, 6, -1, 9);
  }

  @Test
  void copiesARectangleToTheHeap() {
    assertCopiesRectangle(JCudaDriver::cuMemcpy2D);
    assertCopiesRectangle(JCudaDriver::cuMemcpy2DUnaligned);
    assertCopiesRectangle(copy -> cuMemcpy2DAsync(copy, stream()));
  }

  @Test
  void copiesABatch() {
    CUdeviceptr to = zeros(4);
    var attributes = new CUmemcpyAttributes();
    attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    cuMemcpyBatchAsync(
        new CUdeviceptr[] {to, to.withByteOffset(8)},
        new CUdeviceptr[] {ints(1), ints(2, 3)},
        new long[] {4, 8},
        2,
        new CUmemcpyAttributes[] {attributes},
        new long[] {0},
        1,
        stream());
    assertHolds(to, 1, 0, 2, 3);
  }

  @Test
  void copiesABatchOfBoxesIntoAnArray() {
    CUarray array = array(shape(2, 2, 0, 0));
    writeRows(array, 2, 0, 0, 0, 0);
    var copy = new CUDA_MEMCPY3D_BATCH_OP();
    copy.src.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
    copy.src.ptr_ptr = ints(7, 8);
    copy.dst.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
    copy.dst.array_array = array;
    copy.dst.array_offset.x = 1;
    copy.extent.width = 1;
    copy.extent.height = 2;
    copy.extent.depth = 1;
    copy.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    cuMemcpy3DBatchAsync(1, new CUDA_MEMCPY3D_BATCH_OP[] {copy}, 0, stream());
    assertRows(array, 2, 0, 7, 0, 8);
  }
}
