/**
 * The CUDA Driver API for Java. The module has the name that programs written for JCuda require.
 */
module jcuda {
  requires static org.jspecify;

  exports cu4j;
  exports jcuda;
  exports jcuda.driver;
  exports jcuda.jcublas;
  exports jcuda.nvrtc;
  exports jcuda.runtime;
  exports jcuda.utils;
}
