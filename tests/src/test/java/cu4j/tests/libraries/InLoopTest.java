package cu4j.tests.libraries;

import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_DOUBLE;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cu4j.DeviceDoubles;
import cu4j.Gpu;
import cu4j.GpuLoop;
import cu4j.Grid;
import cu4j.Kernel;
import cu4j.internal.load.CudaLibraries;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseConstDnVecDescr;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A library's call among a step's launches gives what it gives among plain ones. */
class InLoopTest extends WithLibrary {
  private static final int N = 8;
  private static final String MIX =
      """
      extern "C" __global__ void mix(double *x, const double *y, int k) {
        x[threadIdx.x] = x[threadIdx.x] / 2 + y[threadIdx.x] / 64 + k * threadIdx.x;
      }
      """;

  private Gpu gpu;
  private cudaStream_t stream;
  private DeviceDoubles x;
  private DeviceDoubles y;

  InLoopTest() {
    super("cufft");
  }

  @BeforeEach
  void open() {
    gpu = made(Gpu.open(), opened -> {});
    stream = new cudaStream_t(gpu.stream().handle());
    x = gpu.doubles(N);
    y = gpu.doubles(N);
  }

  @Test
  void cufft() {
    var plan = made(new cufftHandle(), it -> JCufft.cufftPlan1d(it, N / 2, cufftType.CUFFT_Z2Z, 1));
    JCufft.cufftSetStream(plan, stream);
    compare(() -> JCufft.cufftExecZ2Z(plan, x.pointer(), y.pointer(), JCufft.CUFFT_FORWARD));
  }

  @Test
  void cusparse() {
    assumeInstalled("cusparse");
    var handle = made(new cusparseHandle(), it -> JCusparse.cusparseCreate(it));
    JCusparse.cusparseSetStream(handle, stream);
    CUdeviceptr rows = upInts(0, 1);
    CUdeviceptr columns = upInts(5, 7);
    CUdeviceptr values = up(2, 3);
    CUdeviceptr work = memory(1 << 16);
    int type = CUDA_R_64F;
    var matrix =
        made(
            new cusparseConstSpMatDescr(),
            it ->
                JCusparse.cusparseCreateConstCoo(
                    it, N, N, 2, rows, columns, values, CUSPARSE_INDEX_32I, 0, type));
    var from =
        made(
            new cusparseConstDnVecDescr(),
            it -> JCusparse.cusparseCreateConstDnVec(it, N, x.pointer(), type));
    var to =
        made(
            new cusparseDnVecDescr(),
            it -> JCusparse.cusparseCreateDnVec(it, N, y.pointer(), type));
    compare(() -> JCusparse.cusparseSpMV(handle, 0, ONE, matrix, from, ZERO, to, type, 0, work));
  }

  @Test
  void cusolver() {
    assumeInstalled("cusolver");
    var handle = made(new cusolverDnHandle(), it -> JCusolverDn.cusolverDnCreate(it));
    JCusolverDn.cusolverDnSetStream(handle, stream);
    CUdeviceptr pivots = upInts(N);
    compare(() -> JCusolverDn.cusolverDnDlaswp(handle, 1, x.pointer(), N, 1, 1, pivots, 1));
  }

  @Test
  void cudnn() {
    assumeInstalled("cudnn");
    var handle = made(new cudnnHandle(), it -> JCudnn.cudnnCreate(it));
    JCudnn.cudnnSetStream(handle, stream);
    var tensor = made(new cudnnTensorDescriptor(), it -> JCudnn.cudnnCreateTensorDescriptor(it));
    JCudnn.cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_DOUBLE, 1, 1, 1, N);
    compare(
        () -> JCudnn.cudnnAddTensor(handle, ONE, tensor, x.pointer(), ZERO, tensor, y.pointer()));
  }

  private static void assumeInstalled(String library) {
    assumeTrue(CudaLibraries.problem(library) == null, library + " is not installed");
  }

  private void compare(Runnable call) {
    cuCtxSynchronize();
    try (GpuLoop loop = gpu.loop()) {
      assertThat(resultOf(loop::step, call))
          .isEqualTo(resultOf(Runnable::run, call))
          .isNotEqualTo(resultOf(Runnable::run, () -> {}));
    }
  }

  private double[] resultOf(Consumer<Runnable> runner, Runnable call) {
    Kernel mix = gpu.compile(MIX).kernel("mix");
    x.fill(0);
    y.fill(0);
    for (int step = 1; step <= 5; step++) {
      int k = step;
      Runnable launches =
          () -> IntStream.range(0, 3).forEach(i -> mix.launch(Grid.of(1, N), x, y, k + i));
      runner.accept(
          () -> {
            launches.run();
            call.run();
            launches.run();
          });
    }
    return x.toArray();
  }
}
