package cu4j.tests.races;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernel;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;

import cu4j.tests.support.ChildJvm;
import cu4j.tests.support.TestDevice;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A context of its own, with the memory that the kernels in resources/races take. */
final class Scene {
  static final String CLEAN = "clean";
  static final int INTS = 1 << 15;
  private static final String HEADING = "\n=== ";

  final CUdeviceptr in = allocate();
  final CUdeviceptr out = allocate();
  final CUdeviceptr zeros = allocate();
  final CUdeviceptr fresh = allocate();
  private final CUmodule module = new CUmodule();

  Scene(String ptx) {
    cuModuleLoadData(module, ptx);
    cuMemcpyHtoD(in, Pointer.to(IntStream.range(0, INTS).toArray()), 4L * INTS);
    cuMemsetD32(zeros, 0, INTS);
    cuCtxSynchronize();
  }

  static String source(String name) {
    try (InputStream file = Scene.class.getResourceAsStream("/races/" + name)) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Runs a program that calls {@link #play}, with the checks on, and gives each title's verdict.
   */
  static Map<String, String> verdictsOf(Class<?> main) {
    String output =
        ChildJvm.of(main)
            .property("cu4j.driver", "simulator")
            .property("cu4j.simulator.check", "true")
            .run()
            .assertSuccess();
    Map<String, String> verdicts = new HashMap<>();
    for (String part :
        output.substring(output.indexOf(HEADING) + HEADING.length()).split(HEADING, -1)) {
      String[] titleAndVerdict = part.split("\n", 2);
      verdicts.put(titleAndVerdict[0], titleAndVerdict[1].strip());
    }
    return verdicts;
  }

  static void play(String title, String ptx, Consumer<Scene> program) {
    JCudaDriver.setExceptionsEnabled(true);
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, TestDevice.device());
    String verdict = CLEAN;
    try {
      program.accept(new Scene(ptx));
      cuCtxSynchronize();
    } catch (CudaException e) {
      // Which call is the first to wait is no part of the verdict.
      verdict = e.toString().replaceFirst(" in .*", "");
    }
    cuCtxDestroy(context);
    System.out.println(HEADING + title + "\n" + verdict);
  }

  private static CUdeviceptr allocate() {
    CUdeviceptr memory = new CUdeviceptr();
    cuMemAlloc(memory, 4L * INTS);
    return memory;
  }

  void launch(String kernel, int blocks, int threads, int mistake) {
    Pointer arguments = arguments(in, out, mistake);
    if (kernel.startsWith("phases")) {
      cuLaunchCooperativeKernel(function(kernel), blocks, 1, 1, threads, 1, 1, 0, null, arguments);
    } else {
      cuLaunchKernel(function(kernel), blocks, 1, 1, threads, 1, 1, 512, null, arguments, null);
    }
  }

  /** Has a kernel copy 512 ints. */
  void copy(CUdeviceptr from, CUdeviceptr to, CUstream stream) {
    cuLaunchKernel(function("copies"), 4, 1, 1, 128, 1, 1, 0, stream, arguments(from, to, 0), null);
  }

  void launchOne(String kernel, CUstream stream) {
    cuLaunchKernel(function(kernel), 1, 1, 1, 1, 1, 1, 0, stream, arguments(in, out, 0), null);
  }

  private CUfunction function(String name) {
    CUfunction function = new CUfunction();
    cuModuleGetFunction(function, module, name);
    return function;
  }

  private Pointer arguments(CUdeviceptr first, CUdeviceptr second, int mistake) {
    return Pointer.to(
        Pointer.to(first),
        Pointer.to(second),
        Pointer.to(zeros),
        Pointer.to(fresh),
        Pointer.to(new int[] {mistake}));
  }
}
