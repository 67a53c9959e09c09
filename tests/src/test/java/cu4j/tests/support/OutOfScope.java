package cu4j.tests.support;

/** What the simulator leaves out on purpose. Nothing else excuses a test from running on it. */
public enum OutOfScope {
  TEXTURES("textures and surfaces"),
  TENSOR_CORES("tensor cores"),
  CLUSTERS("thread block clusters"),
  DYNAMIC_PARALLELISM("dynamic parallelism"),
  LIBRARIES("the kernels of NVIDIA's libraries"),
  CUBINS("machine code"),
  TOOLS("what NVIDIA's debugging tools attach to"),
  INTEROP("graphics and other processes' resources");

  final String description;

  OutOfScope(String description) {
    this.description = description;
  }
}
