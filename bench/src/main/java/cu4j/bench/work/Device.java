package cu4j.bench.work;

import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoad;

import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** The context and kernels that all of a JVM's benchmarks share. */
final class Device {
  static final String PTX = System.getProperty("cu4j.bench.ptx");
  private static final CUcontext CONTEXT = new CUcontext();
  private static final CUmodule MODULE = new CUmodule();

  static {
    JCudaDriver.setExceptionsEnabled(true);
    cuInit(0);
    var device = new CUdevice();
    cuDeviceGet(device, 0);
    cuDevicePrimaryCtxRetain(CONTEXT, device);
    enter();
    cuModuleLoad(MODULE, PTX);
  }

  static final CUfunction EMPTY4 = function("empty4");
  static final CUfunction EMPTY12 = function("empty12");
  static final CUfunction ADD = function("add");
  static final CUfunction SPIN = function("spin");

  private Device() {}

  static void enter() {
    cuCtxSetCurrent(CONTEXT);
  }

  static CUdeviceptr allocate(long bytes) {
    var memory = new CUdeviceptr();
    cuMemAlloc(memory, Math.max(bytes, Float.BYTES));
    return memory;
  }

  private static CUfunction function(String name) {
    var function = new CUfunction();
    cuModuleGetFunction(function, MODULE, name);
    return function;
  }
}
