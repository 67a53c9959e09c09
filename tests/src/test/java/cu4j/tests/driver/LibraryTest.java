package cu4j.tests.driver;

import static jcuda.driver.CUfunc_cache.CU_FUNC_CACHE_PREFER_SHARED;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_HANDLE;
import static jcuda.driver.JCudaDriver.cuKernelGetAttribute;
import static jcuda.driver.JCudaDriver.cuKernelGetFunction;
import static jcuda.driver.JCudaDriver.cuKernelGetLibrary;
import static jcuda.driver.JCudaDriver.cuKernelGetName;
import static jcuda.driver.JCudaDriver.cuKernelGetParamInfo;
import static jcuda.driver.JCudaDriver.cuKernelSetAttribute;
import static jcuda.driver.JCudaDriver.cuKernelSetCacheConfig;
import static jcuda.driver.JCudaDriver.cuLibraryEnumerateKernels;
import static jcuda.driver.JCudaDriver.cuLibraryGetGlobal;
import static jcuda.driver.JCudaDriver.cuLibraryGetKernel;
import static jcuda.driver.JCudaDriver.cuLibraryGetKernelCount;
import static jcuda.driver.JCudaDriver.cuLibraryGetManaged;
import static jcuda.driver.JCudaDriver.cuLibraryGetModule;
import static jcuda.driver.JCudaDriver.cuLibraryLoadData;
import static jcuda.driver.JCudaDriver.cuLibraryLoadFromFile;
import static jcuda.driver.JCudaDriver.cuLibraryUnload;
import static org.assertj.core.api.Assertions.assertThat;

import cu4j.tests.support.TestKernels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUkernel;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUmodule;
import jcuda.driver.JITOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryTest extends DriverFixture {
  private CUlibrary library(String source) {
    Pointer code = Pointer.to(terminated(TestKernels.ptx(source)));
    return own(new CUlibrary(), l -> cuLibraryLoadData(l, code, null, null, 0, null, null, 0));
  }

  private static CUkernel addOf(CUlibrary library) {
    return filled(new CUkernel(), kernel -> cuLibraryGetKernel(kernel, library, "add"));
  }

  private void assertLoads(Consumer<CUlibrary> load) {
    CUkernel kernel = addOf(own(new CUlibrary(), load));
    assertAdds(filled(new CUfunction(), function -> cuKernelGetFunction(function, kernel)));
  }

  @Test
  void loadsFromDataAndFiles(@TempDir Path folder) throws IOException {
    String ptx = TestKernels.ptx(SOURCE);
    String file = Files.writeString(folder.resolve("add.ptx"), ptx).toString();
    assertLoads(library -> cuLibraryLoadData(library, Pointer.to(terminated(ptx)), null));
    assertLoads(library -> cuLibraryLoadFromFile(library, file, new JITOptions()));
    assertLoads(library -> cuLibraryLoadFromFile(library, file, null, null, 0, null, null, 0));
  }

  @Test
  void listsItsKernelsUntilUnloaded() {
    CUlibrary library = library(SOURCE);
    assertThat(intFrom(count -> cuLibraryGetKernelCount(count, library))).isEqualTo(2);
    CUkernel[] kernels = filled(new CUkernel[2], all -> cuLibraryEnumerateKernels(all, 2, library));
    assertThat(kernels)
        .extracting(kernel -> textFrom(name -> cuKernelGetName(name, kernel)))
        .containsExactlyInAnyOrder("add", "readBias");
    assertThat(filled(new CUlibrary(), l -> cuKernelGetLibrary(l, kernels[0]))).isEqualTo(library);
    cuLibraryUnload(library);
    assertFails(CUDA_ERROR_INVALID_HANDLE, () -> cuKernelGetName(new String[1], kernels[0]));
  }

  @Test
  void sharesItsGlobalsWithItsModule() {
    CUlibrary library = library(SOURCE);
    var bias = new CUdeviceptr();
    assertThat(longFrom(size -> cuLibraryGetGlobal(bias, size, library, "bias"))).isEqualTo(4);
    write(bias, 21);
    CUmodule module = filled(new CUmodule(), found -> cuLibraryGetModule(found, library));
    CUdeviceptr seen = zeros(1);
    launch(function(module, "readBias"), 1, null, Pointer.to(Pointer.to(seen)));
    assertHolds(seen, 21);
  }

  @Test
  void theHostReadsAManagedVariable() {
    CUlibrary library = library("__managed__ int shared[2] = {3, 4};" + SOURCE);
    var shared = new CUdeviceptr();
    assertThat(longFrom(size -> cuLibraryGetManaged(shared, size, library, "shared"))).isEqualTo(8);
    assertThat(intsOf(shared).get(1)).isEqualTo(4);
  }

  @Test
  void keepsAKernelsSettings() {
    CUkernel kernel = addOf(library(SOURCE));
    int attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    cuKernelSetAttribute(attribute, 2048, kernel, device());
    cuKernelSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_SHARED, device());
    assertThat(intFrom(v -> cuKernelGetAttribute(v, attribute, kernel, device()))).isEqualTo(2048);
    long[] size = new long[1];
    assertThat(longFrom(offset -> cuKernelGetParamInfo(kernel, 1, offset, size))).isEqualTo(8);
    assertThat(size).containsExactly(4);
  }
}
