package cu4j.internal;

/** NVIDIA's libraries, each opened when first used. */
public enum CudaLibrary {
  DRIVER(0, "The CUDA driver", "cu4j.driver"),
  NVRTC(1, "NVRTC", "cu4j.nvrtc"),
  CUBLAS(2, "cuBLAS", "cu4j.cublas");

  /** The number by which the native core knows it. */
  final int id;

  final String title;

  /** The system property that names its file or folder. */
  final String property;

  CudaLibrary(int id, String title, String property) {
    this.id = id;
    this.title = title;
    this.property = property;
  }
}
