package cu4j.tests.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_SIGNED_INT32;
import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
import static jcuda.driver.CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_ARRAY;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUstreamBatchMemOpType.CU_STREAM_MEM_OP_WRITE_VALUE_32;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuArray3DCreate;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAddressFree;
import static jcuda.driver.JCudaDriver.cuMemAddressReserve;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemCreate;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemGetAllocationGranularity;
import static jcuda.driver.JCudaDriver.cuMemMap;
import static jcuda.driver.JCudaDriver.cuMemSetAccess;
import static jcuda.driver.JCudaDriver.cuMemUnmap;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayCreate;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.OnDevice;
import cu4j.tests.support.TestDevice;
import cu4j.tests.support.TestKernels;
import java.nio.IntBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUarray;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmemAccessDesc;
import jcuda.driver.CUmemAllocationProp;
import jcuda.driver.CUmemGenericAllocationHandle;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamBatchMemOpParams;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;

/** Makes what a test of the driver's functions needs, and frees it afterwards. */
@OnDevice
public abstract class DriverFixture {
  /** For tests that make contexts, which takes seconds on a GPU that others use. */
  static final int LATE = Order.DEFAULT + 1;

  /** Has a kernel that adds to each thread's element, and one that reads a global variable. */
  protected static final String SOURCE =
      """
      __device__ int bias = 7;
      extern "C" __global__ void add(int *data, int amount) {
        data[blockIdx.x * blockDim.x + threadIdx.x] += amount;
      }
      extern "C" __global__ void readBias(int *data) { *data = bias; }
      """;

  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  @AfterEach
  void closeOwned() throws Exception {
    TestDevice.makeCurrent();
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  protected final void afterwards(AutoCloseable step) {
    owned.push(step);
  }

  /** Gives a new handle, which is closed after the test unless the test has destroyed it. */
  protected final <T extends AutoCloseable> T own(T handle, Consumer<T> create) {
    afterwards(filled(handle, create));
    return handle;
  }

  protected static <T> T filled(T output, Consumer<T> call) {
    call.accept(output);
    return output;
  }

  /** The output starts as a value that no test expects, so one that is not written shows. */
  protected static int intFrom(Consumer<int[]> call) {
    return filled(new int[] {Integer.MIN_VALUE}, call)[0];
  }

  protected static long longFrom(Consumer<long[]> call) {
    return filled(new long[] {Long.MIN_VALUE}, call)[0];
  }

  protected static String textFrom(Consumer<String[]> call) {
    return filled(new String[1], call)[0];
  }

  protected static String text(byte[] terminated) {
    return new String(terminated, UTF_8).split("\0", 2)[0];
  }

  protected static byte[] terminated(String text) {
    return (text + "\0").getBytes(UTF_8);
  }

  protected static void assertFails(int code, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(CudaException.class)
        .hasMessageStartingWith(CUresult.stringFor(code));
  }

  protected static CUdevice device() {
    return TestDevice.device();
  }

  protected static CUcontext context() {
    return TestDevice.context();
  }

  protected static CUcontext currentContext() {
    return filled(new CUcontext(), JCudaDriver::cuCtxGetCurrent);
  }

  protected static CUmemLocation onDevice() {
    return new CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0);
  }

  protected static CUmemAccessDesc[] readAndWrite() {
    return new CUmemAccessDesc[] {
      new CUmemAccessDesc(onDevice(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
    };
  }

  protected final CUdeviceptr ints(int... values) {
    CUdeviceptr memory = own(new CUdeviceptr(), p -> cuMemAlloc(p, 4L * values.length));
    write(memory, values);
    return memory;
  }

  protected final CUdeviceptr zeros(int count) {
    return ints(new int[count]);
  }

  /** Waits for the copy, which a stream that does not block would otherwise overtake. */
  protected static void write(CUdeviceptr memory, int... values) {
    cuMemcpyHtoD(memory, Pointer.to(values), 4L * values.length);
    cuStreamSynchronize(null);
  }

  /** Waits for all of the context's work, and then checks how the memory starts. */
  protected static void assertHolds(CUdeviceptr memory, int... expected) {
    cuCtxSynchronize();
    int[] actual = new int[expected.length];
    cuMemcpyDtoH(Pointer.to(actual), memory, 4L * actual.length);
    assertThat(actual).containsExactly(expected);
  }

  protected final Pointer pinned(int... values) {
    Pointer memory = new Pointer();
    cuMemAllocHost(memory, 4L * values.length);
    afterwards(() -> cuMemFreeHost(memory));
    intsOf(memory).put(values);
    return memory;
  }

  protected static IntBuffer intsOf(Pointer hostMemory) {
    return hostMemory.getByteBuffer().asIntBuffer();
  }

  protected final CUstream stream() {
    return own(new CUstream(), stream -> cuStreamCreate(stream, CU_STREAM_NON_BLOCKING));
  }

  protected final CUevent event() {
    return own(new CUevent(), event -> cuEventCreate(event, CU_EVENT_DEFAULT));
  }

  protected final CUmodule module(String ptx) {
    return own(new CUmodule(), module -> cuModuleLoadData(module, ptx));
  }

  protected static CUfunction function(CUmodule module, String name) {
    return filled(new CUfunction(), function -> cuModuleGetFunction(function, module, name));
  }

  protected final CUfunction kernel(String source, String name) {
    return function(module(TestKernels.ptx(source)), name);
  }

  protected final CUfunction add() {
    return kernel(SOURCE, "add");
  }

  protected static Pointer addArguments(CUdeviceptr data, int amount) {
    return Pointer.to(Pointer.to(data), Pointer.to(new int[] {amount}));
  }

  protected static void launch(CUfunction kernel, int threads, CUstream stream, Pointer arguments) {
    cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments, null);
  }

  protected final void assertAdds(CUfunction add) {
    CUdeviceptr data = ints(1, 2);
    launch(add, 2, null, addArguments(data, 10));
    assertHolds(data, 11, 12);
  }

  protected static CUstreamBatchMemOpParams writeOperation(CUdeviceptr address, int value) {
    var operation = new CUstreamBatchMemOpParams();
    operation.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
    operation.writeValue_address = address;
    operation.writeValue_value = value;
    return operation;
  }

  /** A copy of one row of ints between two places on the device. */
  protected static CUDA_MEMCPY3D rowCopy(CUdeviceptr to, CUdeviceptr from, int count) {
    var copy = new CUDA_MEMCPY3D();
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = from;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = to;
    copy.WidthInBytes = 4L * count;
    copy.Height = 1;
    copy.Depth = 1;
    return copy;
  }

  protected static CUDA_ARRAY3D_DESCRIPTOR shape(int width, int height, int depth, int flags) {
    var shape = new CUDA_ARRAY3D_DESCRIPTOR();
    shape.Width = width;
    shape.Height = height;
    shape.Depth = depth;
    shape.Format = CU_AD_FORMAT_SIGNED_INT32;
    shape.NumChannels = 1;
    shape.Flags = flags;
    return shape;
  }

  protected final CUarray array(CUDA_ARRAY3D_DESCRIPTOR shape) {
    return own(new CUarray(), array -> cuArray3DCreate(array, shape));
  }

  protected final CUmipmappedArray mipmap(CUDA_ARRAY3D_DESCRIPTOR shape, int levels) {
    return own(new CUmipmappedArray(), mipmap -> cuMipmappedArrayCreate(mipmap, shape, levels));
  }

  protected static void writeRows(CUarray array, int width, int... values) {
    var copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = Pointer.to(values);
    copy.srcPitch = 4L * width;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.WidthInBytes = 4L * width;
    copy.Height = values.length / width;
    cuMemcpy2D(copy);
  }

  /** Checks the top left corner of an array, once the context's work is done. */
  protected static void assertRows(CUarray array, int width, int... expected) {
    int[] actual = new int[expected.length];
    var copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = array;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = Pointer.to(actual);
    copy.dstPitch = 4L * width;
    copy.WidthInBytes = 4L * width;
    copy.Height = expected.length / width;
    cuCtxSynchronize();
    cuMemcpy2D(copy);
    assertThat(actual).containsExactly(expected);
  }

  protected static CUmemAllocationProp physical(int handleTypes) {
    var properties = new CUmemAllocationProp();
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = onDevice();
    properties.requestedHandleTypes = handleTypes;
    return properties;
  }

  protected static long granule() {
    return longFrom(
        size -> cuMemGetAllocationGranularity(size, physical(0), CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  }

  protected final CUmemGenericAllocationHandle create(long size, CUmemAllocationProp properties) {
    return own(new CUmemGenericAllocationHandle(), h -> cuMemCreate(h, size, properties, 0));
  }

  protected final CUdeviceptr reserve(long size) {
    CUdeviceptr range = filled(new CUdeviceptr(), p -> cuMemAddressReserve(p, size, 0, null, 0));
    afterwards(() -> cuMemAddressFree(range, size));
    return range;
  }

  /** Maps one granule, until the test ends. */
  protected final CUdeviceptr map(CUdeviceptr place, CUmemGenericAllocationHandle memory) {
    cuMemMap(place, granule(), 0, memory, 0);
    afterwards(() -> cuMemUnmap(place, granule()));
    cuMemSetAccess(place, granule(), readAndWrite(), 1);
    return place;
  }
}
