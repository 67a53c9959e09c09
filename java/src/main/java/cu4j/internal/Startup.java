package cu4j.internal;

import java.util.Objects;
import java.util.Optional;
import jcuda.driver.CUresult;
import jcuda.nvrtc.nvrtcResult;

/** Readies the native library for a generated class. Classes load even where it cannot. */
public final class Startup {
  private static final String COPY_THREADS = "cu4j.transfer.threads";
  private static boolean configured;

  private Startup() {}

  static void bind(Class<?> functions, CudaLibrary library) {
    if (NativeLibrary.load()) {
      configure();
      CudaLibraries.open(library);
      Core.bind(functions, library.id);
    }
  }

  private static synchronized void configure() {
    if (!configured) {
      configured = true;
      Core.configure(copyThreads(), Boolean.getBoolean("cu4j.sync"));
    }
  }

  private static int copyThreads() {
    int processors = Runtime.getRuntime().availableProcessors();
    String limit = System.getProperty(COPY_THREADS);
    if (limit == null) {
      return processors;
    }
    if (limit.matches("[1-9]\\d{0,8}")) {
      return Math.min(processors, Integer.parseInt(limit));
    }
    Trace.warn("-D" + COPY_THREADS + "=" + limit + " is ignored: it takes a number from 1 up.");
    return processors;
  }

  /** Without its natives the binding cannot even return a code, so this throws in every mode. */
  static void requireNativeLibrary() {
    if (!NativeLibrary.load()) {
      int code = CUresult.CUDA_ERROR_NO_DEVICE;
      String problem = Objects.requireNonNullElse(InitDiagnosis.explainInit(code), "");
      throw Failures.exception("cuInit", code, CUresult.stringFor(code), problem);
    }
  }

  public static String nvrtcErrorString(int result) {
    CudaLibraries.open(CudaLibrary.NVRTC);
    return Optional.ofNullable(NativeLibrary.load() ? Core.text(Core.nvrtcError(result)) : null)
        .orElseGet(() -> nvrtcResult.stringFor(result));
  }
}
