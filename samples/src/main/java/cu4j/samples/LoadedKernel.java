package cu4j.samples;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoad;

import java.io.IOException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** A kernel in a new, current context: the start that {@link VectorAdd} spells out. */
final class LoadedKernel implements AutoCloseable {
  final CUdevice device = new CUdevice();
  final CUfunction function = new CUfunction();
  private final CUcontext context = new CUcontext();
  private final CUmodule module = new CUmodule();

  /** Loads a kernel of {@code kernels/FILE.cu} on the first device. */
  LoadedKernel(String file, String name) throws IOException {
    cuInit(0);
    cuDeviceGet(device, 0);
    cuCtxCreate(context, 0, device);
    cuModuleLoad(module, Samples.moduleFile(file, device));
    cuModuleGetFunction(function, module, name);
  }

  @Override
  public void close() {
    module.close();
    context.close();
  }
}
