package cu4j.tests.faults;

import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;

import cu4j.tests.support.TestKernels;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;

/** Small kernels that show what they were given, and short ways to launch them. */
public final class Kernels {
  private static final String SOURCE =
      """
      __device__ int counter = 5;
      extern "C" {
      __global__ void nothing() {}
      __global__ void store(int *out, int value) { *out = value; }
      __global__ void storeLong(long long *out, long long value) { *out = value; }
      __global__ void storeFloat(float *out, float value) { *out = value; }
      __global__ void storeDouble(double *out, double value) { *out = value; }
      __global__ void add(const int *a, const int *b, int *sum) { *sum = *a + *b + counter; }
      __global__ void mixed(float *out, int i, double d, float f) { *out = i + d + f; }
      __global__ void __launch_bounds__(128) narrow() {}
      }
      namespace image { __global__ void scale(float *x, double factor) { *x *= factor; } }
      """;

  private static String ptx;
  private static CUmodule shared;

  private Kernels() {}

  public static synchronized String ptx() {
    if (ptx == null) {
      ptx = TestKernels.ptx(SOURCE);
    }
    return ptx;
  }

  /** A new module in the current context. */
  public static CUmodule load() {
    CUmodule module = new CUmodule();
    cuModuleLoadData(module, ptx());
    return module;
  }

  /** From the one module of the tests' context. */
  public static synchronized CUfunction named(String name) {
    if (shared == null) {
      shared = load();
    }
    return named(shared, name);
  }

  public static CUfunction named(CUmodule module, String name) {
    CUfunction kernel = new CUfunction();
    cuModuleGetFunction(kernel, module, name);
    return kernel;
  }

  /** On one thread of the default stream. */
  public static int launch(CUfunction kernel, Pointer... arguments) {
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, Pointer.to(arguments), null);
  }

  public static int store(CUdeviceptr out, int value) {
    return launch(named("store"), Pointer.to(out), ints(value));
  }

  public static Pointer ints(int... values) {
    return Pointer.to(values);
  }

  /** New device memory with these contents. */
  public static CUdeviceptr upload(int... values) {
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAlloc(memory, (long) Integer.BYTES * values.length);
    cuMemcpyHtoD(memory, values, 0, values.length);
    return memory;
  }

  public static int[] download(CUdeviceptr memory, int count) {
    int[] values = new int[count];
    cuMemcpyDtoH(values, 0, count, memory);
    return values;
  }

  public static CUstream newStream() {
    CUstream stream = new CUstream();
    cuStreamCreate(stream, CU_STREAM_NON_BLOCKING);
    return stream;
  }
}
