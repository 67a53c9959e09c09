package cu4j.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBIN;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBINSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;

import cu4j.Gpu;
import cu4j.GpuModule;
import cu4j.Source;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import jcuda.driver.CUdevice;
import jcuda.nvrtc.nvrtcProgram;
import org.jspecify.annotations.Nullable;

/** What the samples share: finding a kernel's code, asking about a device, checking a result. */
final class Samples {
  /** Names a folder of ready {@code NAME.ptx} files, for a machine that has no NVRTC. */
  private static final String PTX_FOLDER_PROPERTY = "cu4j.samples.ptx";

  private Samples() {}

  /** Returns a file for {@code cuModuleLoad} that holds {@code kernels/NAME.cu}, compiled. */
  static String moduleFile(String name, CUdevice device) throws IOException {
    String ready = readyPtx(name);
    if (ready != null) {
      return ready;
    }
    // The driver refuses PTX from an NVRTC that is newer than itself, but never a cubin. The
    // simulator runs only PTX.
    boolean ptx = isSimulator(name(device));
    String architecture =
        (ptx ? "-arch=compute_" : "-arch=sm_")
            + attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
            + attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    Path file = Files.createTempFile(name, ptx ? ".ptx" : ".cubin");
    file.toFile().deleteOnExit();
    nvrtcProgram program = new nvrtcProgram();
    nvrtcCreateProgram(program, source(name), name + ".cu", 0, null, null);
    try {
      nvrtcCompileProgram(program, 1, new String[] {architecture});
      Files.write(file, ptx ? ptx(program) : cubin(program));
    } finally {
      nvrtcDestroyProgram(program);
    }
    return file.toString();
  }

  /** Compiles {@code kernels/NAME.cu} for the safe API. */
  static GpuModule module(Gpu gpu, String name) {
    String ready = readyPtx(name);
    return ready == null
        ? gpu.compile(Source.resource(Samples.class, "/kernels/" + name + ".cu"))
        : gpu.load(Path.of(ready));
  }

  /** Returns the path of the ready PTX for {@code kernels/NAME.cu}, or null if none is on offer. */
  static @Nullable String readyPtx(String name) {
    String folder = System.getProperty(PTX_FOLDER_PROPERTY);
    return folder == null ? null : Path.of(folder, name + ".ptx").toString();
  }

  /** Returns the text of {@code kernels/NAME.cu}. */
  static String source(String name) throws IOException {
    String resource = "/kernels/" + name + ".cu";
    try (InputStream in = Samples.class.getResourceAsStream(resource)) {
      if (in == null) {
        throw new FileNotFoundException(resource + " is not on the class path");
      }
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  static String name(CUdevice device) {
    byte[] name = new byte[256];
    cuDeviceGetName(name, name.length, device);
    String padded = new String(name, UTF_8);
    return padded.substring(0, padded.indexOf('\0'));
  }

  static int attribute(CUdevice device, int attribute) {
    int[] value = new int[1];
    cuDeviceGetAttribute(value, attribute, device);
    return value[0];
  }

  /** Tells whether a device of this name is the simulator, which gets smaller problems. */
  static boolean isSimulator(String deviceName) {
    return deviceName.toLowerCase(Locale.ROOT).contains("simulator");
  }

  /** Ends the sample, with a non-zero exit status, unless its result is right. */
  static void check(boolean right, String problem) {
    if (!right) {
      throw new IllegalStateException("Wrong result: " + problem);
    }
  }

  private static byte[] ptx(nvrtcProgram program) {
    String[] ptx = new String[1];
    nvrtcGetPTX(program, ptx);
    return ptx[0].getBytes(UTF_8);
  }

  private static byte[] cubin(nvrtcProgram program) {
    long[] size = new long[1];
    nvrtcGetCUBINSize(program, size);
    byte[] cubin = new byte[Math.toIntExact(size[0])];
    nvrtcGetCUBIN(program, cubin);
    return cubin;
  }
}
