package cu4j.bench.work;

import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMemsetD8;
import static jcuda.jcudnn.JCudnn.cudnnAddTensor;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.JCudnn.cudnnCreateTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetStream;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptor;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.jcufft.JCufft.CUFFT_FORWARD;
import static jcuda.jcufft.JCufft.cufftExecC2C;
import static jcuda.jcufft.JCufft.cufftPlan1d;
import static jcuda.jcufft.JCufft.cufftSetStream;
import static jcuda.jcufft.cufftType.CUFFT_C2C;
import static jcuda.jcusolver.JCusolverDn.cusolverDnCreate;
import static jcuda.jcusolver.JCusolverDn.cusolverDnSetStream;
import static jcuda.jcusolver.JCusolverDn.cusolverDnSlaswp;
import static jcuda.jcusparse.JCusparse.cusparseCreate;
import static jcuda.jcusparse.JCusparse.cusparseCreateConstCoo;
import static jcuda.jcusparse.JCusparse.cusparseCreateConstDnVec;
import static jcuda.jcusparse.JCusparse.cusparseCreateDnVec;
import static jcuda.jcusparse.JCusparse.cusparseSetStream;
import static jcuda.jcusparse.JCusparse.cusparseSpMV;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;

import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcufft.cufftHandle;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusparse.cusparseConstDnVecDescr;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.runtime.cudaStream_t;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * One small call of each of the other libraries, on zeros. bench/native/library_works.c has C's.
 */
public class LibraryCalls extends Trial {
  private static final int N = 64;
  private static final int ROOM = 1 << 16;

  private final Pointer one = Pointer.to(new float[] {1});
  private final CUdeviceptr x = new CUdeviceptr();
  private final CUdeviceptr y = new CUdeviceptr();
  private final CUdeviceptr work = new CUdeviceptr();
  private final cufftHandle plan = new cufftHandle();
  private final cusparseHandle sparse = new cusparseHandle();
  private final cusparseConstSpMatDescr matrix = new cusparseConstSpMatDescr();
  private final cusparseConstDnVecDescr from = new cusparseConstDnVecDescr();
  private final cusparseDnVecDescr to = new cusparseDnVecDescr();
  private final cusolverDnHandle solver = new cusolverDnHandle();
  private final cudnnHandle dnn = new cudnnHandle();
  private final cudnnTensorDescriptor tensor = new cudnnTensorDescriptor();

  @Override
  void prepare(String method, ThreadParams thread) {
    prepare(method, stream);
  }

  void prepare(String method, CUstream on) {
    for (CUdeviceptr memory : List.of(x, y, work)) {
      cuMemAlloc(memory, ROOM);
      cuMemsetD8(memory, (byte) 0, ROOM);
    }
    cudaStream_t own = new cudaStream_t(on);
    switch (method) {
      case "fftExec" -> {
        cufftPlan1d(plan, N, CUFFT_C2C, 1);
        cufftSetStream(plan, own);
      }
      case "sparseProduct" -> {
        cusparseCreate(sparse);
        cusparseSetStream(sparse, own);
        cusparseCreateConstCoo(matrix, N, N, 1, x, x, x, CUSPARSE_INDEX_32I, 0, CUDA_R_32F);
        cusparseCreateConstDnVec(from, N, x, CUDA_R_32F);
        cusparseCreateDnVec(to, N, y, CUDA_R_32F);
      }
      case "solverSwap" -> {
        cusolverDnCreate(solver);
        cusolverDnSetStream(solver, own);
        cuMemsetD32(x, 1, 1);
      }
      default -> {
        cudnnCreate(dnn);
        cudnnSetStream(dnn, own);
        cudnnCreateTensorDescriptor(tensor);
        cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, N);
      }
    }
    cuCtxSynchronize();
  }

  @Override
  void finish() {
    try (x;
        y;
        work;
        plan;
        sparse;
        matrix;
        from;
        to;
        solver;
        dnn;
        tensor) {
      cuCtxSynchronize();
    }
  }

  @Benchmark
  public void fftExec() {
    for (int i = 0; i < batch; i++) {
      cufftExecC2C(plan, x, y, CUFFT_FORWARD);
    }
  }

  @Benchmark
  public void sparseProduct() {
    for (int i = 0; i < batch; i++) {
      cusparseSpMV(sparse, 0, one, matrix, from, one, to, CUDA_R_32F, 0, work);
    }
  }

  @Benchmark
  public void solverSwap() {
    for (int i = 0; i < batch; i++) {
      cusolverDnSlaswp(solver, N, y, N, 1, 1, x, 1);
    }
  }

  @Benchmark
  public void dnnAdd() {
    for (int i = 0; i < batch; i++) {
      cudnnAddTensor(dnn, one, tensor, x, one, tensor, y);
    }
  }
}
