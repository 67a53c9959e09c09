package cu4j.tests.driver;

import static jcuda.driver.CUfunc_cache.CU_FUNC_CACHE_PREFER_L1;
import static jcuda.driver.CUfunctionLoadingState.CU_FUNCTION_LOADING_STATE_LOADED;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.CUjitInputType.CU_JIT_INPUT_PTX;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_LOG_VERBOSE;
import static jcuda.driver.CUmoduleLoadingMode.CU_MODULE_EAGER_LOADING;
import static jcuda.driver.CUmoduleLoadingMode.CU_MODULE_LAZY_LOADING;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.CUsharedconfig.CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
import static jcuda.driver.JCudaDriver.cuFuncGetAttribute;
import static jcuda.driver.JCudaDriver.cuFuncGetModule;
import static jcuda.driver.JCudaDriver.cuFuncGetName;
import static jcuda.driver.JCudaDriver.cuFuncGetParamInfo;
import static jcuda.driver.JCudaDriver.cuFuncIsLoaded;
import static jcuda.driver.JCudaDriver.cuFuncLoad;
import static jcuda.driver.JCudaDriver.cuFuncSetAttribute;
import static jcuda.driver.JCudaDriver.cuFuncSetCacheConfig;
import static jcuda.driver.JCudaDriver.cuFuncSetSharedMemConfig;
import static jcuda.driver.JCudaDriver.cuLinkAddData;
import static jcuda.driver.JCudaDriver.cuLinkAddFile;
import static jcuda.driver.JCudaDriver.cuLinkComplete;
import static jcuda.driver.JCudaDriver.cuLinkCreate;
import static jcuda.driver.JCudaDriver.cuLinkDestroy;
import static jcuda.driver.JCudaDriver.cuModuleEnumerateFunctions;
import static jcuda.driver.JCudaDriver.cuModuleGetFunctionCount;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataEx;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuModuleLoadFatBinary;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.TestKernels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.driver.JITOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModuleTest extends DriverFixture {
  @TempDir Path folder;

  private void assertLoads(Consumer<CUmodule> load) {
    assertAdds(function(own(new CUmodule(), load), "add"));
  }

  @Test
  void loadsFromEveryKindOfSource() throws IOException {
    String ptx = TestKernels.ptx(SOURCE);
    byte[] bytes = terminated(ptx);
    Path file = Files.writeString(folder.resolve("add.ptx"), ptx);
    assertLoads(module -> cuModuleLoad(module, file.toString()));
    assertLoads(module -> cuModuleLoadData(module, bytes));
    assertLoads(module -> cuModuleLoadData(module, Pointer.to(bytes)));
    assertLoads(module -> cuModuleLoadDataEx(module, ptx, 0, new int[0], Pointer.to(new int[0])));
    assertLoads(module -> cuModuleLoadDataEx(module, Pointer.to(bytes), 0, null, null));
    assertLoads(module -> cuModuleLoadDataJIT(module, Pointer.to(bytes), new JITOptions()));
    assertLoads(module -> cuModuleLoadFatBinary(module, bytes));
  }

  @Test
  void unloadingEndsItsFunctions() {
    CUmodule module = module(TestKernels.ptx(SOURCE));
    CUfunction add = function(module, "add");
    assertThat(filled(new CUmodule(), owner -> cuFuncGetModule(owner, add))).isEqualTo(module);
    cuModuleUnload(module);
    assertFails(CUDA_ERROR_INVALID_HANDLE, () -> cuFuncGetName(new String[1], add));
  }

  @Test
  void listsAndLoadsItsFunctions() {
    CUmodule module = module(TestKernels.ptx(SOURCE));
    assertThat(intFrom(JCudaDriver::cuModuleGetLoadingMode))
        .isIn(CU_MODULE_EAGER_LOADING, CU_MODULE_LAZY_LOADING);
    assertThat(intFrom(count -> cuModuleGetFunctionCount(count, module))).isEqualTo(2);
    CUfunction[] functions =
        filled(new CUfunction[2], f -> cuModuleEnumerateFunctions(f, 2, module));
    assertThat(functions)
        .extracting(function -> textFrom(name -> cuFuncGetName(name, function)))
        .containsExactlyInAnyOrder("add", "readBias");
    cuFuncLoad(functions[0]);
    assertThat(intFrom(state -> cuFuncIsLoaded(state, functions[0])))
        .isEqualTo(CU_FUNCTION_LOADING_STATE_LOADED);
  }

  @Test
  void aKernelSeesAChangedGlobal() {
    CUmodule module = module(TestKernels.ptx(SOURCE));
    var bias = new CUdeviceptr();
    assertThat(longFrom(size -> cuModuleGetGlobal(bias, size, module, "bias"))).isEqualTo(4);
    assertHolds(bias, 7);
    write(bias, 9);
    CUdeviceptr seen = zeros(1);
    launch(function(module, "readBias"), 1, null, Pointer.to(Pointer.to(seen)));
    assertHolds(seen, 9);
  }

  @Test
  void describesAFunctionsParameters() {
    CUfunction add = add();
    long[] size = new long[1];
    assertThat(longFrom(offset -> cuFuncGetParamInfo(add, 1, offset, size))).isEqualTo(8);
    assertThat(size).containsExactly(4);
  }

  @Test
  void keepsAFunctionsSettings() {
    CUfunction add = add();
    int attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    cuFuncSetAttribute(add, attribute, 1024);
    assertThat(intFrom(value -> cuFuncGetAttribute(value, attribute, add))).isEqualTo(1024);
    cuFuncSetCacheConfig(add, CU_FUNC_CACHE_PREFER_L1);
    cuFuncSetSharedMemConfig(add, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
    assertAdds(add);
  }

  @Test
  void linksAgainAfterAnotherThreadClosedTheLastLink() throws InterruptedException {
    for (int round = 0; round < 2; round++) {
      byte[] ptx = terminated(TestKernels.ptx("__global__ void k" + round + "() {}", "-rdc=true"));
      var link = new CUlinkState();
      cuLinkCreate(null, link);
      cuLinkAddData(link, CU_JIT_INPUT_PTX, Pointer.to(ptx), ptx.length, "k.ptx", null);
      assertThat(longFrom(size -> cuLinkComplete(link, new Pointer(), size))).isPositive();
      Thread closer = new Thread(link::close);
      closer.start();
      closer.join();
      assertFails(CUDA_ERROR_INVALID_HANDLE, () -> cuLinkDestroy(link));
    }
  }

  @Test
  void linksTwoPtxFiles() throws IOException {
    String caller =
        """
        extern "C" __device__ int sum(int, int);
        extern "C" __global__ void add(int *data, int amount) {
          data[threadIdx.x] = sum(data[threadIdx.x], amount);
        }
        """;
    String callee = "extern \"C\" __device__ int sum(int a, int b) { return a + b; }";
    Path file = Files.writeString(folder.resolve("a.ptx"), TestKernels.ptx(caller, "-rdc=true"));
    byte[] data = terminated(TestKernels.ptx(callee, "-rdc=true"));
    var options = new JITOptions();
    options.putBytes(CU_JIT_INFO_LOG_BUFFER, new byte[4096]);
    options.putInt(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 4096);
    options.putInt(CU_JIT_LOG_VERBOSE, 1);
    CUlinkState link = own(new CUlinkState(), state -> cuLinkCreate(options, state));
    cuLinkAddFile(link, CU_JIT_INPUT_PTX, file.toString(), null);
    cuLinkAddData(link, CU_JIT_INPUT_PTX, Pointer.to(data), data.length, "b.ptx", null);
    var cubin = new Pointer();
    assertThat(longFrom(size -> cuLinkComplete(link, cubin, size))).isPositive();
    assertLoads(module -> cuModuleLoadData(module, cubin));
    assertThat(options.getString(CU_JIT_INFO_LOG_BUFFER)).contains("'add'");
    cuLinkDestroy(link);
    assertFails(CUDA_ERROR_INVALID_HANDLE, () -> cuLinkComplete(link, new Pointer(), new long[1]));
  }
}
