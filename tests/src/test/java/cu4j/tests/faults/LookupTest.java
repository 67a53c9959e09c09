package cu4j.tests.faults;

import static cu4j.tests.faults.Refusals.assertRefused;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_DEVICE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_FOUND;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetByPCIBusId;
import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuLibraryGetGlobal;
import static jcuda.driver.JCudaDriver.cuLibraryGetKernel;
import static jcuda.driver.JCudaDriver.cuLibraryGetManaged;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleGetSurfRef;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLoweredName;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.tests.support.NotOnSimulator;
import cu4j.tests.support.OnDevice;
import cu4j.tests.support.OutOfScope;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUkernel;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUmodule;
import jcuda.driver.CUsurfref;
import jcuda.driver.CUtexref;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;

/** A failed lookup says which name it wanted, and what to do. */
@OnDevice
class LookupTest {
  private static final String[] KERNELS = {
    "(\"scale\")",
    "storeDouble",
    "image::scale(float*, double), as _ZN5image5scaleEPfd",
    "extern \"C\""
  };

  @Test
  void aMissingKernelListsThoseThatAreThere() {
    try (CUmodule module = Kernels.load()) {
      assertRefused(CUDA_ERROR_NOT_FOUND, () -> Kernels.named(module, "scale"), KERNELS);
      assertRefused(
          CUDA_ERROR_NOT_FOUND, () -> Kernels.named(module, "stroe"), "(\"stroe\")", "store");
    }
  }

  @Test
  void aMissingVariable() {
    try (CUmodule module = Kernels.load()) {
      assertRefused(
          CUDA_ERROR_NOT_FOUND,
          () -> cuModuleGetGlobal(new CUdeviceptr(), null, module, "zähler"),
          "cuModuleGetGlobal(\"zähler\")",
          "__device__");
    }
  }

  @Test
  void inALibrary() {
    try (CUlibrary library = new CUlibrary()) {
      HandleKind.loadLibrary(library);
      assertRefused(
          CUDA_ERROR_NOT_FOUND,
          () -> cuLibraryGetKernel(new CUkernel(), library, "scale"),
          KERNELS);
      assertRefused(
          CUDA_ERROR_NOT_FOUND,
          () -> cuLibraryGetGlobal(new CUdeviceptr(), null, library, "total"),
          "(\"total\")",
          "__device__");
      assertRefused(
          CUDA_ERROR_NOT_FOUND,
          () -> cuLibraryGetManaged(new CUdeviceptr(), null, library, "total"),
          "(\"total\")",
          "__managed__");
    }
  }

  @Test
  @NotOnSimulator(OutOfScope.TEXTURES)
  void aMissingReference() {
    try (CUmodule module = Kernels.load()) {
      assertRefused(
          CUDA_ERROR_NOT_FOUND,
          () -> cuModuleGetTexRef(new CUtexref(), module, "picture"),
          "(\"picture\")",
          "cuTexObjectCreate");
      assertRefused(
          CUDA_ERROR_NOT_FOUND,
          () -> cuModuleGetSurfRef(new CUsurfref(), module, "canvas"),
          "(\"canvas\")");
    }
  }

  @Test
  void aMissingDevice() {
    int[] count = new int[1];
    cuDeviceGetCount(count);
    assertRefused(
        CUDA_ERROR_INVALID_DEVICE,
        () -> cuDeviceGet(new CUdevice(), 99),
        "ordinal is 99",
        "sees " + count[0] + " device");
    assertThatThrownBy(() -> cuDeviceGetByPCIBusId(new CUdevice(), "0fff:fe:1f.0"))
        .hasMessageContaining("cuDeviceGetByPCIBusId(\"0fff:fe:1f.0\")");
  }

  @Test
  void aNameThatNvrtcWasNotAskedFor() {
    try (nvrtcProgram program = new nvrtcProgram()) {
      nvrtcCreateProgram(program, "__global__ void blur() {}", "blur.cu", 0, null, null);
      nvrtcCompileProgram(program, 0, null);
      assertThatThrownBy(() -> nvrtcGetLoweredName(program, "blur", new String[1]))
          .hasMessageContainingAll("nvrtcGetLoweredName(\"blur\")", "nvrtcAddNameExpression");
    }
  }
}
