package cu4j.samples;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_ECC_ENABLED;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuDeviceTotalMem;
import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuInit;

import java.util.StringJoiner;
import jcuda.driver.CUdevice;

/** Lists the devices and their limits. It needs no context. */
public final class DeviceQuery {
  private DeviceQuery() {}

  public static void main(String[] args) {
    cuInit(0);
    int[] version = new int[1];
    cuDriverGetVersion(version);
    int[] count = new int[1];
    cuDeviceGetCount(count);
    Samples.check(count[0] > 0, "the driver reports no device");
    System.out.printf(
        "deviceQuery: %d device(s), driver for CUDA %d.%d%n",
        count[0], version[0] / 1000, version[0] % 1000 / 10);
    for (int ordinal = 0; ordinal < count[0]; ordinal++) {
      CUdevice device = new CUdevice();
      cuDeviceGet(device, ordinal);
      System.out.println("Device " + ordinal + ": " + Samples.name(device));
      describe(device);
    }
    System.out.println(
        "The limits are correct for CUDA: memory, whole warps, and room for a block");
  }

  private static void describe(CUdevice device) {
    long[] memory = new long[1];
    cuDeviceTotalMem(memory, device);
    int major = Samples.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    int minor = Samples.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    print("Compute capability", major + "." + minor);
    print("Memory, MiB", Long.toString(memory[0] >> 20));
    printNumbers(device, "Multiprocessors", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    printNumbers(device, "Warp size", CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    printNumbers(device, "Threads a block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    printNumbers(
        device, "Threads a multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    printNumbers(
        device,
        "Block size",
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
    printNumbers(
        device,
        "Grid size",
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
    printNumbers(device, "Registers a block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    printNumbers(device, "Shared bytes a block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    printNumbers(device, "Constant bytes", CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
    printNumbers(device, "L2 cache bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    printNumbers(device, "Clock, kHz", CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    printNumbers(device, "Memory clock, kHz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    printNumbers(device, "Memory bus, bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    printNumbers(device, "Copy engines", CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
    printFlag(device, "Unified addressing", CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
    printFlag(device, "Managed memory", CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
    printFlag(device, "Memory pools", CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
    printFlag(device, "Cooperative launch", CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
    printFlag(device, "Error correction", CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
    printFlag(device, "Time limit on kernels", CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);

    int warp = Samples.attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    int block = Samples.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    int resident = Samples.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    Samples.check(memory[0] > 0, "the device has no memory");
    Samples.check(warp > 0 && block % warp == 0, "the largest block is not made of whole warps");
    Samples.check(block <= resident, "the largest block does not fit a multiprocessor");
  }

  private static void printNumbers(CUdevice device, String label, int... attributes) {
    StringJoiner values = new StringJoiner(" x ");
    for (int attribute : attributes) {
      values.add(Integer.toString(Samples.attribute(device, attribute)));
    }
    print(label, values.toString());
  }

  private static void printFlag(CUdevice device, String label, int attribute) {
    print(label, Samples.attribute(device, attribute) != 0 ? "yes" : "no");
  }

  private static void print(String label, String value) {
    System.out.printf("  %-26s %s%n", label, value);
  }
}
