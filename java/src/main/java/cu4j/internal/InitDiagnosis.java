package cu4j.internal;

import java.io.File;
import jcuda.driver.CUresult;
import org.jspecify.annotations.Nullable;

/** Says why {@code cuInit} failed. */
public final class InitDiagnosis {
  private InitDiagnosis() {}

  /** One sentence with the cause and the remedy, or null when nothing is known beyond the code. */
  public static @Nullable String explainInit(int code) {
    String missing = CudaLibraries.problem(CudaLibrary.DRIVER);
    if (missing != null) {
      return missing;
    }
    return switch (code) {
      case CUresult.CUDA_ERROR_STUB_LIBRARY ->
          CudaLibraries.location(CudaLibrary.DRIVER)
              + " is the CUDA Toolkit's stub library, which is only for linking: install NVIDIA's"
              + " driver, and take the stubs folder off the library path.";
      case CUresult.CUDA_ERROR_NO_DEVICE, CUresult.CUDA_ERROR_INVALID_DEVICE -> explainNoDevice();
      case CUresult.CUDA_ERROR_OUT_OF_MEMORY -> explainOutOfMemory();
      case CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ->
          "The driver's library, "
              + CudaLibraries.location(CudaLibrary.DRIVER)
              + ", and its kernel module have different versions: after an update, reboot.";
      case CUresult.CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE ->
          CudaLibraries.location(CudaLibrary.DRIVER)
              + " is a forward-compatibility driver, which this GPU does not support: take its"
              + " folder off the library path.";
      case CUresult.CUDA_ERROR_SYSTEM_NOT_READY ->
          "A service that the GPUs need is not running: on a machine with NVSwitch, start"
              + " nvidia-fabricmanager.";
      case CUresult.CUDA_ERROR_UNKNOWN, CUresult.CUDA_ERROR_OPERATING_SYSTEM ->
          AddressSpace.now().isTight()
              ? explainOutOfMemory()
              : "The driver cannot reach its kernel module: check that nvidia-smi works and, on"
                  + " Linux, that this process may open /dev/nvidia-uvm.";
      default -> null;
    };
  }

  private static String explainNoDevice() {
    if (CudaLibraries.isSimulator()) {
      return "The simulator has no GPU: set -Dcu4j.simulator.devices to 1 or more.";
    }
    String visible = System.getenv("CUDA_VISIBLE_DEVICES");
    if (visible != null) {
      return "The driver is installed, but finds no GPU with CUDA_VISIBLE_DEVICES=\""
          + visible
          + "\": unset it, or name a GPU that nvidia-smi -L lists.";
    }
    File control = new File("/dev/nvidiactl");
    if (control.exists() && !control.canWrite()) {
      return "The driver finds no GPU, because this user may not open "
          + control
          + ": join the group that owns it.";
    }
    return "The driver is installed, but finds no GPU: check that nvidia-smi lists one (in a"
        + " container, pass --gpus all).";
  }

  private static String explainOutOfMemory() {
    AddressSpace space = AddressSpace.now();
    return space.limit() < 0
        ? "The driver could not reserve memory or address space ("
            + space.describe()
            + "): lower -Xmx, or start CUDA before the JVM with the flag that"
            + " \"java -jar cu4j.jar --agent\" prints."
        : "The process is out of address space, with "
            + space.describe()
            + ": "
            + AddressSpace.remedy()
            + ".";
  }
}
