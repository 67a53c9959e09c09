package cu4j.tests.libraries;

import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasSideMode.CUBLAS_SIDE_LEFT;
import static jcuda.jcusolver.JCusolverDn.cusolverDnCreate;
import static jcuda.jcusolver.JCusolverDn.cusolverDnCreateParams;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDSgesv;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDSgesv_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDestroy;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgeqrf;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgeqrf_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgesvd;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgesvd_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgetrf;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgetrf_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDgetrs;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDormqr;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDpotrf;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDpotrf_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDpotrs;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDsyevd;
import static jcuda.jcusolver.JCusolverDn.cusolverDnDsyevd_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnPotrf_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnSetStream;
import static jcuda.jcusolver.JCusolverDn.cusolverDnSgeqrf;
import static jcuda.jcusolver.JCusolverDn.cusolverDnSgeqrf_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnSormqr;
import static jcuda.jcusolver.JCusolverDn.cusolverDnXgetrf;
import static jcuda.jcusolver.JCusolverDn.cusolverDnXgetrf_bufferSize;
import static jcuda.jcusolver.JCusolverDn.cusolverDnXgetrs;
import static jcuda.jcusolver.JCusolverMg.cusolverMgCreate;
import static jcuda.jcusolver.JCusolverMg.cusolverMgCreateDeviceGrid;
import static jcuda.jcusolver.JCusolverMg.cusolverMgCreateMatrixDesc;
import static jcuda.jcusolver.JCusolverMg.cusolverMgDeviceSelect;
import static jcuda.jcusolver.JCusolverMg.cusolverMgGetrf;
import static jcuda.jcusolver.JCusolverMg.cusolverMgGetrf_bufferSize;
import static jcuda.jcusolver.JCusolverMg.cusolverMgGetrs;
import static jcuda.jcusolver.JCusolverMg.cusolverMgGetrs_bufferSize;
import static jcuda.jcusolver.JCusolverSp.cusolverSpCreate;
import static jcuda.jcusolver.JCusolverSp.cusolverSpDcsrlsvluHost;
import static jcuda.jcusolver.JCusolverSp.cusolverSpDcsrlsvqr;
import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_NOT_INITIALIZED;
import static jcuda.jcusparse.JCusparse.cusparseCreateMatDescr;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.internal.error.ErrorMode;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusolver.cudaLibMgGrid;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverDnParams;
import jcuda.jcusolver.cusolverMgHandle;
import jcuda.jcusolver.cusolverSpHandle;
import jcuda.jcusparse.cusparseMatDescr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DenseSolverTest extends WithLibrary {
  private static final int N = 6;
  private static final int LOWER = CUBLAS_FILL_MODE_LOWER;

  private final cusolverDnHandle handle = new cusolverDnHandle();
  private final int[] length = new int[1];
  private final double[] a = random(N * N);
  private final double[] b = random(N);
  private CUdeviceptr info;

  DenseSolverTest() {
    super("cusolver");
    // Symmetric and positive definite.
    for (int i = 0; i < N * N; i++) {
      a[i] = i % N == i / N ? N + a[i] : a[i % N * N + i / N];
    }
  }

  @BeforeEach
  void createHandle() {
    made(handle, it -> cusolverDnCreate(it));
    info = upInts(-99);
  }

  private void assertSolves(double[] x, double tolerance) {
    assertThat(ints(info, 1)).containsExactly(0);
    assertClose(product(a, x, N), b, tolerance);
  }

  @Test
  void luOnAStream() {
    cusolverDnSetStream(handle, stream());
    CUdeviceptr lu = up(a);
    CUdeviceptr x = up(b);
    Pointer pivots = memory(4 * N);
    cusolverDnDgetrf_bufferSize(handle, N, N, lu, N, length);
    assertRefused(
        () -> cusolverDnDgetrf(handle, N, N, lu, N, memory(8L * length[0] - 1), pivots, info),
        "Workspace");
    cusolverDnDgetrf(handle, N, N, lu, N, memory(8L * length[0]), pivots, info);
    cusolverDnDgetrs(handle, CUBLAS_OP_N, N, 1, lu, N, pivots, x, N, info);
    assertSolves(doubles(x, N), 1e-12);
  }

  @Test
  void cholesky() {
    CUdeviceptr factor = up(a);
    CUdeviceptr x = up(b);
    cusolverDnDpotrf_bufferSize(handle, LOWER, N, factor, N, length);
    cusolverDnDpotrf(handle, LOWER, N, factor, N, memory(8L * length[0]), length[0], info);
    cusolverDnDpotrs(handle, LOWER, N, 1, factor, N, x, N, info);
    assertSolves(doubles(x, N), 1e-12);
  }

  private static double[] upper(double[] matrix) {
    return IntStream.range(0, N * N).mapToDouble(i -> i % N <= i / N ? matrix[i] : 0).toArray();
  }

  @Test
  void qrGivesTheMatrixBackInBothPrecisions() {
    int room = 1 << 20;
    Pointer work = memory(8L * room);
    Pointer tau = memory(8 * N);
    CUdeviceptr qr = up(a);
    cusolverDnDgeqrf_bufferSize(handle, N, N, qr, N, length);
    cusolverDnDgeqrf(handle, N, N, qr, N, tau, work, length[0], info);
    CUdeviceptr r = up(upper(doubles(qr, N * N)));
    cusolverDnDormqr(
        handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_N, N, N, N, qr, N, tau, r, N, work, room, info);
    assertClose(doubles(r, N * N), a, 1e-12);

    qr = upFloats(a);
    cusolverDnSgeqrf_bufferSize(handle, N, N, qr, N, length);
    cusolverDnSgeqrf(handle, N, N, qr, N, tau, work, length[0], info);
    r = upFloats(upper(floats(qr, N * N)));
    cusolverDnSormqr(
        handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_N, N, N, N, qr, N, tau, r, N, work, room, info);
    assertClose(floats(r, N * N), a, 1e-5);
  }

  @Test
  void singularValuesWithAndWithoutVectors() {
    CUdeviceptr u = memory(8 * N * 2);
    CUdeviceptr s = memory(8 * 2);
    CUdeviceptr vt = memory(8 * 4);
    double[] tall = random(N * 2);
    cusolverDnDgesvd_bufferSize(handle, N, 2, length);
    Pointer work = memory(8L * length[0]);
    cusolverDnDgesvd(
        handle, 'N', 'N', N, 2, up(tall), N, s, null, N, null, 2, work, length[0], null, info);
    double[] values = doubles(s, 2);
    cusolverDnDgesvd(
        handle, 'S', 'S', N, 2, up(tall), N, s, u, N, vt, 2, work, length[0], null, info);
    double[] scaled = product(doubles(u, N * 2), new double[] {values[0], 0, 0, values[1]}, N);
    assertClose(product(scaled, doubles(vt, 4), N), tall, 1e-12);
    assertRefused(
        () ->
            cusolverDnDgesvd(
                handle, 'A', 'S', N, 2, up(tall), N, s, u, N, vt, 2, work, length[0], null, info),
        "U is",
        "288 bytes");
  }

  @Test
  void eigenvectors() {
    CUdeviceptr vectors = up(a);
    CUdeviceptr values = memory(8 * N);
    cusolverDnDsyevd_bufferSize(handle, 1, LOWER, N, vectors, N, values, length);
    cusolverDnDsyevd(
        handle, 1, LOWER, N, vectors, N, values, memory(8L * length[0]), length[0], info);
    double[] first = doubles(vectors, N);
    assertClose(product(a, first, N), FftTest.times(first, doubles(values, 1)[0]), 1e-12);
  }

  @Test
  void pivotsInAJavaArrayReachTheDevice() {
    var params = made(new cusolverDnParams(), it -> cusolverDnCreateParams(it));
    int type = CUDA_R_64F;
    long[] onDevice = new long[1];
    long[] onHost = new long[1];
    long[] pivots = new long[N];
    CUdeviceptr lu = up(a);
    CUdeviceptr x = up(b);
    cusolverDnXgetrf_bufferSize(handle, params, N, N, type, lu, N, type, onDevice, onHost);
    Pointer host = Pointer.to(new byte[(int) onHost[0]]);
    cusolverDnXgetrf(
        handle,
        params,
        N,
        N,
        type,
        lu,
        N,
        pivots,
        type,
        memory(onDevice[0]),
        onDevice[0],
        host,
        onHost[0],
        info);
    assertThat(pivots).containsExactly(1, 2, 3, 4, 5, 6);
    cusolverDnXgetrs(handle, params, CUBLAS_OP_N, N, 1, type, lu, N, pivots, type, x, N, info);
    assertSolves(doubles(x, N), 1e-12);
  }

  @Test
  void iterativeRefinement() {
    long[] bytes = new long[1];
    int[] pivots = new int[N];
    CUdeviceptr x = memory(8 * N);
    cusolverDnDSgesv_bufferSize(handle, N, 1, up(a), N, pivots, up(b), N, x, N, null, bytes);
    cusolverDnDSgesv(
        handle,
        N,
        1,
        up(a),
        N,
        pivots,
        up(b),
        N,
        x,
        N,
        memory(bytes[0]),
        bytes[0],
        new int[1],
        info);
    assertSolves(doubles(x, N), 1e-12);
    assertThat(pivots).containsExactly(1, 2, 3, 4, 5, 6);
  }

  @Test
  void theInterfaceForSeveralGpusWorksOnOne() {
    var several = made(new cusolverMgHandle(), it -> cusolverMgCreate(it));
    cusolverMgDeviceSelect(several, 1, new int[] {0});
    var grid =
        made(new cudaLibMgGrid(), it -> cusolverMgCreateDeviceGrid(it, 1, 1, new int[] {0}, 0));
    int type = CUDA_R_64F;
    var square =
        made(
            new cudaLibMgMatrixDesc(),
            it -> cusolverMgCreateMatrixDesc(it, N, N, N, N, type, grid));
    var column =
        made(
            new cudaLibMgMatrixDesc(),
            it -> cusolverMgCreateMatrixDesc(it, N, 1, N, N, type, grid));
    Pointer[] lu = {up(a)};
    CUdeviceptr x = up(Arrays.copyOf(b, N * N));
    Pointer[] rhs = {x};
    int[][] pivots = {new int[N]};
    int[] status = {-99};
    cusolverMgGetrf_bufferSize(several, N, N, lu, 1, 1, square, pivots, type, length);
    int toFactor = length[0];
    cusolverMgGetrs_bufferSize(
        several, 0, N, 1, lu, 1, 1, square, pivots, rhs, 1, 1, column, type, length);
    long room = Math.max(toFactor, length[0]);
    Pointer[] work = {memory(8 * room)};
    Pointer outcome = Pointer.to(status);
    // It takes no stream, so what has been queued for its memory must be done first.
    cuCtxSynchronize();
    cusolverMgGetrf(several, N, N, lu, 1, 1, square, pivots, type, work, room, outcome);
    cusolverMgGetrs(
        several, 0, N, 1, lu, 1, 1, square, pivots, rhs, 1, 1, column, type, work, room, outcome);
    assertThat(status).containsExactly(0);
    assertClose(product(a, doubles(x, N), N), b, 1e-12);
  }

  @Test
  void aSparseSystemOnTheHostAndOnTheDevice() {
    var sparse = made(new cusolverSpHandle(), it -> cusolverSpCreate(it));
    var matrix = made(new cusparseMatDescr(), it -> cusparseCreateMatDescr(it));
    double[] rhs = random(4);
    double[] x = new double[4];
    Pointer values = Pointer.to(WithSparse.VALUES);
    Pointer offsets = Pointer.to(WithSparse.OFFSETS);
    Pointer columns = Pointer.to(WithSparse.COLUMNS);
    cusolverSpDcsrlsvluHost(
        sparse,
        4,
        8,
        matrix,
        values,
        offsets,
        columns,
        Pointer.to(rhs),
        1e-12,
        0,
        Pointer.to(x),
        length);
    assertClose(product(WithSparse.DENSE, x, 4), rhs, 1e-12);
    assertRefused(
        () ->
            cusolverSpDcsrlsvluHost(
                sparse,
                4,
                8,
                matrix,
                values,
                offsets,
                columns,
                up(rhs),
                1e-12,
                0,
                Pointer.to(x),
                length),
        "b is device memory");
    CUdeviceptr onDevice = memory(32);
    cusolverSpDcsrlsvqr(
        sparse,
        4,
        8,
        matrix,
        up(WithSparse.VALUES),
        upInts(WithSparse.OFFSETS),
        upInts(WithSparse.COLUMNS),
        up(rhs),
        1e-12,
        0,
        onDevice,
        length);
    assertClose(doubles(onDevice, 4), x, 1e-12);
  }

  @Test
  void mistakesAreExplained() {
    Pointer work = memory(1 << 16);
    assertRefused(
        () -> cusolverDnDpotrf(handle, LOWER, N, upFloats(a), N, work, 64, info),
        "A is",
        "288 bytes");
    assertRefused(
        () -> cusolverDnDpotrf(handle, LOWER, N, up(a), N - 1, work, 64, info), "lda is 5");
    assertRefused(
        () -> cusolverDnDpotrf(handle, LOWER, N, up(a), N, work, 1 << 16, info), "Workspace");
    assertRefused(
        () -> cusolverDnDpotrf(handle, LOWER, N, up(a), N, work, 64, Pointer.to(length)),
        "devInfo");
    cusolverDnDestroy(handle);
    assertRefused(
        () -> cusolverDnDpotrf_bufferSize(handle, LOWER, N, work, N, length),
        "destroyed by cusolverDnDestroy");
    JCusolver.setExceptionsEnabled(false);
    try {
      assertThat(cusolverDnDestroy(handle)).isEqualTo(CUSOLVER_STATUS_NOT_INITIALIZED);
    } finally {
      ErrorMode.resetAll();
    }
  }

  @Test
  void aFunctionThatCuda13RemovedNamesItsSuccessor() {
    var params = made(new cusolverDnParams(), it -> cusolverDnCreateParams(it));
    long[] bytes = {-1};
    try {
      cusolverDnPotrf_bufferSize(handle, params, LOWER, N, CUDA_R_64F, up(a), N, CUDA_R_64F, bytes);
      assertThat(bytes[0]).as("the answer of an older cuSOLVER").isNotNegative();
    } catch (CudaException removed) {
      assertThat(removed).hasMessageContaining("Use cusolverDnXpotrf_bufferSize.");
    }
  }
}
