package cu4j.tests.recording;

import static cu4j.tests.recording.Recorder.expect;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;

import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUmodule;
import jcuda.nvrtc.nvrtcProgram;

/** Handles for hand-written cases, each at an address that no other has had. */
final class Made {
  private Made() {}

  static long address() {
    return Samples.scalar("", long.class).bits();
  }

  /** One that the binding has no record of. */
  static <T> T foreign(Class<T> type) {
    return type.cast(Samples.scalar("", type).toJava());
  }

  /** Has the next call of the function write a new address to its parameter, and gives that. */
  static long by(String function, String parameter) {
    long address = address();
    expect(function, call -> call.give(parameter, address));
    return address;
  }

  /** Has the driver say, until the next test, that a context is current. */
  static void context() {
    long context = address();
    Recorder.answer("cuCtxGetCurrent", call -> call.give("pctx", context));
    Recorder.answer("cuCtxGetId", call -> call.give("ctxId", context));
  }

  static CUdeviceptr memory(long bytes) {
    CUdeviceptr memory = new CUdeviceptr();
    long aligned = address() & -256;
    expect("cuMemAlloc", call -> call.give("dptr", aligned));
    cuMemAlloc(memory, bytes);
    return memory;
  }

  static CUmodule module() {
    CUmodule module = new CUmodule();
    by("cuModuleLoadDataEx", "module");
    cuModuleLoadData(module, SpecialArguments.PTX);
    return module;
  }

  static CUgraph graph() {
    CUgraph graph = new CUgraph();
    by("cuGraphCreate", "phGraph");
    cuGraphCreate(graph, 0);
    return graph;
  }

  static nvrtcProgram program() {
    nvrtcProgram program = new nvrtcProgram();
    by("nvrtcCreateProgram", "prog");
    nvrtcCreateProgram(program, "", null, 0, null, null);
    return program;
  }
}
