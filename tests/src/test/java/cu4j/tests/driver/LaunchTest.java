package cu4j.tests.driver;

import static cu4j.tests.support.OutOfScope.CLUSTERS;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
import static jcuda.driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.CU_STREAM_LEGACY;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuFuncSetBlockShape;
import static jcuda.driver.JCudaDriver.cuFuncSetSharedSize;
import static jcuda.driver.JCudaDriver.cuLaunch;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernel;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernelMultiDevice;
import static jcuda.driver.JCudaDriver.cuLaunchGrid;
import static jcuda.driver.JCudaDriver.cuLaunchGridAsync;
import static jcuda.driver.JCudaDriver.cuLaunchKernelEx;
import static jcuda.driver.JCudaDriver.cuOccupancyAvailableDynamicSMemPerBlock;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessor;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveClusters;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSize;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialClusterSize;
import static jcuda.driver.JCudaDriver.cuParamSetSize;
import static jcuda.driver.JCudaDriver.cuParamSetf;
import static jcuda.driver.JCudaDriver.cuParamSeti;
import static jcuda.driver.JCudaDriver.cuParamSetv;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.TestDevice;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_LAUNCH_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlaunchAttribute;
import jcuda.driver.CUlaunchConfig;
import org.junit.jupiter.api.Test;

class LaunchTest extends DriverFixture {
  private static CUlaunchConfig config(int blocks, int threads, CUlaunchAttribute... attributes) {
    var config = new CUlaunchConfig();
    config.gridDimX = blocks;
    config.gridDimY = 1;
    config.gridDimZ = 1;
    config.blockDimX = threads;
    config.blockDimY = 1;
    config.blockDimZ = 1;
    config.attrs = attributes;
    config.numAttrs = attributes.length;
    return config;
  }

  private static CUlaunchAttribute clustersOf(int blocks) {
    var attribute = new CUlaunchAttribute();
    attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attribute.value.clusterDim_x = blocks;
    attribute.value.clusterDim_y = 1;
    attribute.value.clusterDim_z = 1;
    return attribute;
  }

  @Test
  void launchesFromAConfigurationAndCooperatively() {
    CUfunction add = add();
    CUdeviceptr data = zeros(5);
    cuLaunchKernelEx(config(2, 2), add, addArguments(data, 1), null);
    cuLaunchCooperativeKernel(add, 3, 1, 1, 1, 1, 1, 0, null, addArguments(data, 10));
    assertHolds(data, 11, 11, 11, 1, 0);
  }

  @Test
  @NotOnSimulator(CLUSTERS)
  void blocksOfAClusterReadEachOthersSharedMemory() {
    String source =
        """
        extern "C" __global__ void swap(int *data) {
          __shared__ int mine;
          mine = data[blockIdx.x];
          __cluster_barrier_arrive();
          __cluster_barrier_wait();
          unsigned other = __clusterRelativeBlockRank() ^ 1;
          data[blockIdx.x] = *(int *)__cluster_map_shared_rank(&mine, other);
          __cluster_barrier_arrive();
          __cluster_barrier_wait();
        }
        """;
    CUdeviceptr data = ints(1, 2, 3, 4);
    CUfunction swap = kernel(source, "swap");
    cuLaunchKernelEx(config(4, 1, clustersOf(2)), swap, Pointer.to(Pointer.to(data)), null);
    assertHolds(data, 2, 1, 4, 3);
  }

  @Test
  @NotOnSimulator(CLUSTERS)
  void aLaunchRecordsTheEventInItsAttributes() {
    CUfunction add = add();
    assertAdds(add);
    var attribute = new CUlaunchAttribute();
    attribute.id = CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
    CUevent launched = own(new CUevent(), made -> cuEventCreate(made, CU_EVENT_DISABLE_TIMING));
    attribute.value.launchCompletionEvent_event = launched;
    CUlaunchConfig config = config(1, 1, attribute);
    config.hStream = stream();
    CUdeviceptr data = zeros(1);
    try (Gate unused = new Gate(config.hStream)) {
      cuLaunchKernelEx(config, add, addArguments(data, 1), null);
      assertThat(cuEventQuery(launched)).isEqualTo(CUDA_ERROR_NOT_READY);
    }
    assertHolds(data, 1);
    assertThat(cuEventQuery(launched)).isZero();
  }

  @Test
  void countsTheClustersThatFit() {
    CUfunction add = add();
    assertThat(intFrom(size -> cuOccupancyMaxPotentialClusterSize(size, add, config(16, 128))))
        .isBetween(2, 16);
    int pairs = intFrom(n -> cuOccupancyMaxActiveClusters(n, add, config(16, 128, clustersOf(2))));
    assertThat(intFrom(n -> cuOccupancyMaxActiveClusters(n, add, config(16, 128, clustersOf(8)))))
        .isBetween(1, pairs - 1);
  }

  @Test
  void launchesOnAListOfOneDevice() {
    CUdeviceptr data = zeros(3);
    var launch = new CUDA_LAUNCH_PARAMS();
    launch.function = add();
    launch.gridDimX = 2;
    launch.gridDimY = launch.gridDimZ = 1;
    launch.blockDimX = launch.blockDimY = launch.blockDimZ = 1;
    launch.hStream = stream();
    launch.kernelParams = addArguments(data, 4);
    cuLaunchCooperativeKernelMultiDevice(new CUDA_LAUNCH_PARAMS[] {launch}, 1, 0);
    assertHolds(data, 4, 4, 0);
  }

  @Test
  void launchesInTheOldWay() {
    String source =
        """
        extern "C" __global__ void scale(int *data, int amount, float factor) {
          extern __shared__ int staged[];
          staged[threadIdx.x] = amount * factor;
          data[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] += staged[threadIdx.x];
        }
        """;
    CUfunction scale = kernel(source, "scale");
    CUdeviceptr data = zeros(7);
    cuFuncSetBlockShape(scale, 2, 1, 1);
    cuFuncSetSharedSize(scale, 8);
    cuParamSetv(scale, 0, Pointer.to(data), Sizeof.POINTER);
    cuParamSeti(scale, 8, 4);
    cuParamSetf(scale, 12, 2.5f);
    cuParamSetSize(scale, 16);
    cuLaunch(scale);
    cuLaunchGrid(scale, 1, 2);
    cuLaunchGridAsync(scale, 3, 1, CU_STREAM_LEGACY);
    assertHolds(data, 30, 30, 20, 20, 10, 10, 0);
  }

  @Test
  void occupancyFollowsTheBlocksSize() {
    CUfunction add = add();
    int blocks = TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 512;
    assertThat(intFrom(n -> cuOccupancyMaxActiveBlocksPerMultiprocessor(n, add, 512, 0)))
        .isEqualTo(blocks);
    assertThat(
            intFrom(n -> cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(n, add, 512, 0, 0)))
        .isEqualTo(blocks);
    int[] grid = new int[1];
    assertThat(intFrom(size -> cuOccupancyMaxPotentialBlockSize(grid, size, add, null, 0, 512)))
        .isEqualTo(512);
    assertThat(grid[0])
        .isEqualTo(blocks * TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    long forOne = longFrom(bytes -> cuOccupancyAvailableDynamicSMemPerBlock(bytes, add, 1, 64));
    assertThat(longFrom(bytes -> cuOccupancyAvailableDynamicSMemPerBlock(bytes, add, 16, 64)))
        .isBetween(1L, forOne - 1);
  }
}
