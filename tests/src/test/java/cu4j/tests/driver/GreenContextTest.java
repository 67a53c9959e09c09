package cu4j.tests.driver;

import static jcuda.driver.CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUgreenCtxCreate_flags.CU_GREEN_CTX_DEFAULT_STREAM;
import static jcuda.driver.CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuCtxFromGreenCtx;
import static jcuda.driver.JCudaDriver.cuCtxGetDevResource;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDevResourceGenerateDesc;
import static jcuda.driver.JCudaDriver.cuDevSmResourceSplitByCount;
import static jcuda.driver.JCudaDriver.cuDeviceGetDevResource;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuGreenCtxCreate;
import static jcuda.driver.JCudaDriver.cuGreenCtxDestroy;
import static jcuda.driver.JCudaDriver.cuGreenCtxGetDevResource;
import static jcuda.driver.JCudaDriver.cuGreenCtxGetId;
import static jcuda.driver.JCudaDriver.cuGreenCtxRecordEvent;
import static jcuda.driver.JCudaDriver.cuGreenCtxStreamCreate;
import static jcuda.driver.JCudaDriver.cuGreenCtxWaitEvent;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuStreamGetCtx;
import static jcuda.driver.JCudaDriver.cuStreamGetGreenCtx;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.TestDevice;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevResource;
import jcuda.driver.CUdevResourceDesc;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUgreenCtx;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(DriverFixture.LATE)
class GreenContextTest extends DriverFixture {
  private static final int PROCESSORS = CU_DEV_RESOURCE_TYPE_SM;

  private CUdevResource whole;
  private CUdevResource part;
  private CUdevResource rest;
  private CUgreenCtx green;

  @BeforeEach
  void splitTheDevice() {
    whole = filled(new CUdevResource(), all -> cuDeviceGetDevResource(device(), all, PROCESSORS));
    CUdevResource[] parts = new CUdevResource[1];
    rest = new CUdevResource();
    cuDevSmResourceSplitByCount(parts, new int[] {1}, whole, rest, 0, 8);
    part = parts[0];
    var description = filled(new CUdevResourceDesc(), d -> cuDevResourceGenerateDesc(d, parts, 1));
    green =
        own(
            new CUgreenCtx(),
            made -> cuGreenCtxCreate(made, description, device(), CU_GREEN_CTX_DEFAULT_STREAM));
  }

  private CUstream greenStream() {
    return own(new CUstream(), s -> cuGreenCtxStreamCreate(s, green, CU_STREAM_NON_BLOCKING, 0));
  }

  @Test
  void splitsTheProcessors() {
    assertThat(whole.sm.smCount)
        .isEqualTo(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))
        .isEqualTo(part.sm.smCount + rest.sm.smCount);
    int[] groups = {0};
    cuDevSmResourceSplitByCount(null, groups, whole, null, 0, 8);
    assertThat(groups[0]).isBetween(1, whole.sm.smCount / 8);
    var own = filled(new CUdevResource(), r -> cuGreenCtxGetDevResource(green, r, PROCESSORS));
    assertThat(own.sm.smCount).isEqualTo(part.sm.smCount);
  }

  @Test
  void servesAsAContextUntilDestroyed() {
    CUcontext converted = filled(new CUcontext(), c -> cuCtxFromGreenCtx(c, green));
    var own = filled(new CUdevResource(), r -> cuCtxGetDevResource(converted, r, PROCESSORS));
    assertThat(own.sm.smCount).isEqualTo(part.sm.smCount);
    cuCtxSetCurrent(converted);
    assertThat(longFrom(id -> cuGreenCtxGetId(green, id)))
        .isEqualTo(longFrom(id -> cuGreenCtxGetId(null, id)));
    cuCtxSetCurrent(context());
    cuGreenCtxDestroy(green);
    assertFails(CUDA_ERROR_CONTEXT_IS_DESTROYED, () -> cuCtxSetCurrent(converted));
  }

  @Test
  void itsStreamsKnowIt() {
    CUstream stream = greenStream();
    assertThat(filled(new CUgreenCtx(), g -> cuStreamGetGreenCtx(stream, g))).isEqualTo(green);
    var primary = new CUcontext();
    assertThat(filled(new CUgreenCtx(), g -> cuStreamGetCtx(stream, primary, g))).isEqualTo(green);
    assertThat(primary).isEqualTo(context());
  }

  @Test
  void keepsAKernelToItsProcessors() {
    String source =
        """
        extern "C" __global__ void mark(int *used) {
          unsigned processor;
          asm("mov.u32 %0, %%smid;" : "=r"(processor));
          used[processor] = 1;
        }
        """;
    int[] used = new int[1024];
    CUdeviceptr marks = ints(used);
    CUstream stream = greenStream();
    Pointer arguments = Pointer.to(Pointer.to(marks));
    cuLaunchKernel(kernel(source, "mark"), 4096, 1, 1, 256, 1, 1, 0, stream, arguments, null);
    cuStreamSynchronize(stream);
    cuMemcpyDtoH(used, 0, used.length, marks);
    assertThat(IntStream.of(used).sum()).isBetween(1, part.sm.smCount);
  }

  @Test
  void waitsForAndRecordsEvents() {
    CUevent before = event();
    CUevent inStream = event();
    CUevent after = event();
    CUstream inside = greenStream();
    CUstream outside = stream();
    try (Gate unused = new Gate(outside)) {
      cuEventRecord(before, outside);
      cuGreenCtxWaitEvent(green, before);
      cuEventRecord(inStream, inside);
      cuGreenCtxRecordEvent(green, after);
      assertThat(cuEventQuery(after)).isEqualTo(CUDA_ERROR_NOT_READY);
    }
    cuEventSynchronize(after);
    assertThat(cuEventQuery(inStream)).isZero();
  }
}
