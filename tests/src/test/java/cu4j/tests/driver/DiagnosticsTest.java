package cu4j.tests.driver;

import static jcuda.driver.CUcoredumpSettings.CU_COREDUMP_FILE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.cuCoredumpGetAttribute;
import static jcuda.driver.JCudaDriver.cuCoredumpGetAttributeGlobal;
import static jcuda.driver.JCudaDriver.cuCoredumpSetAttribute;
import static jcuda.driver.JCudaDriver.cuCoredumpSetAttributeGlobal;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuLogsCurrent;
import static jcuda.driver.JCudaDriver.cuLogsDumpToFile;
import static jcuda.driver.JCudaDriver.cuLogsDumpToMemory;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import jcuda.Pointer;
import jcuda.driver.CUevent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosticsTest extends DriverFixture {
  static void failInTheDriver() {
    assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuEventCreate(new CUevent(), 0x7000));
  }

  private static int[] logOfAFailure() {
    int[] position = filled(new int[1], now -> cuLogsCurrent(now, 0));
    failInTheDriver();
    return position;
  }

  @Test
  void dumpsTheLogToMemory() {
    int[] position = logOfAFailure();
    int before = position[0];
    byte[] log = new byte[4096];
    long[] size = {log.length};
    cuLogsDumpToMemory(position, log, size, 0);
    assertThat(text(log)).contains("[CUDA][E]").hasSize((int) size[0]);
    assertThat(position[0]).isGreaterThan(before);
  }

  @Test
  void dumpsTheLogToAFile(@TempDir Path folder) {
    Path file = folder.resolve("driver.log");
    cuLogsDumpToFile(logOfAFailure(), file.toString(), 0);
    assertThat(file).content().contains("[CUDA][E]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsTheNameOfACoreDump(boolean global) {
    byte[] name = terminated("cu4j-" + global + ".core");
    byte[] found = new byte[1024];
    long[] size = {found.length};
    if (global) {
      cuCoredumpSetAttributeGlobal(CU_COREDUMP_FILE, Pointer.to(name), new long[] {name.length});
      cuCoredumpGetAttributeGlobal(CU_COREDUMP_FILE, Pointer.to(found), size);
    } else {
      cuCoredumpSetAttribute(CU_COREDUMP_FILE, Pointer.to(name), new long[] {name.length});
      cuCoredumpGetAttribute(CU_COREDUMP_FILE, Pointer.to(found), size);
    }
    assertThat(text(found)).isEqualTo(text(name));
  }
}
