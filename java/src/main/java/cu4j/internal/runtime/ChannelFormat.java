package cu4j.internal.runtime;

import static jcuda.driver.CUarray_format.CU_AD_FORMAT_BC1_UNORM;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_FLOAT;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_HALF;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_NV12;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_SIGNED_INT8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_UNORM_INT8X1;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_UNORM_INT_101010_2;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_UNSIGNED_INT8;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindFloat;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindNV12;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindSigned;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindUnsigned;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindUnsignedBlockCompressed1;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindUnsignedNormalized1010102;
import static jcuda.runtime.cudaChannelFormatKind.cudaChannelFormatKindUnsignedNormalized8X1;

import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUarray_format;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaChannelFormatKind;
import jcuda.runtime.cudaError;

/** One element format, as both the runtime and the driver name it. */
record ChannelFormat(int kind, int bits, int channels, int format) {
  private static final List<ChannelFormat> ALL = all();

  private static List<ChannelFormat> all() {
    List<ChannelFormat> all = new ArrayList<>();
    for (int step = 0; step < 3; step++) {
      int channels = 1 << step;
      for (int size = 0; size < 3; size++) {
        all.add(
            new ChannelFormat(
                cudaChannelFormatKindSigned, 8 << size, channels, CU_AD_FORMAT_SIGNED_INT8 + size));
        all.add(
            new ChannelFormat(
                cudaChannelFormatKindUnsigned,
                8 << size,
                channels,
                CU_AD_FORMAT_UNSIGNED_INT8 + size));
      }
      all.add(new ChannelFormat(cudaChannelFormatKindFloat, 16, channels, CU_AD_FORMAT_HALF));
      all.add(new ChannelFormat(cudaChannelFormatKindFloat, 32, channels, CU_AD_FORMAT_FLOAT));
      // Both APIs list the normalised formats in one order: unsigned 8 and 16 bits, then signed.
      for (int group = 0; group < 4; group++) {
        int index = 3 * group + step;
        all.add(
            new ChannelFormat(
                cudaChannelFormatKindUnsignedNormalized8X1 + index,
                8 << (group % 2),
                channels,
                CU_AD_FORMAT_UNORM_INT8X1 + index));
      }
    }
    // And so they do with the block-compressed ones, from BC1 to BC7.
    int[] blockChannels = {4, 4, 4, 4, 4, 4, 1, 1, 2, 2, 3, 3, 4, 4};
    for (int index = 0; index < blockChannels.length; index++) {
      all.add(
          new ChannelFormat(
              cudaChannelFormatKindUnsignedBlockCompressed1 + index,
              blockChannels[index] == 3 ? 16 : 8,
              blockChannels[index],
              CU_AD_FORMAT_BC1_UNORM + index));
    }
    all.add(new ChannelFormat(cudaChannelFormatKindNV12, 8, 3, CU_AD_FORMAT_NV12));
    all.add(
        new ChannelFormat(
            cudaChannelFormatKindUnsignedNormalized1010102,
            10,
            4,
            CU_AD_FORMAT_UNORM_INT_101010_2));
    return List.copyOf(all);
  }

  static ChannelFormat of(cudaChannelFormatDesc desc) {
    for (ChannelFormat format : ALL) {
      if (format.kind == desc.f
          && format.bits(0) == desc.x
          && format.bits(1) == desc.y
          && format.bits(2) == desc.z
          && format.bits(3) == desc.w) {
        return format;
      }
    }
    throw new Refusal(
        cudaError.cudaErrorInvalidChannelDescriptor,
        desc
            + " is no format. Integers have 8, 16 or 32 bits and floats 16 or 32, in 1, 2 or 4"
            + " equal channels.");
  }

  static ChannelFormat of(int driverFormat, int channels) {
    for (ChannelFormat format : ALL) {
      if (format.format == driverFormat && format.channels == channels) {
        return format;
      }
    }
    throw new Refusal(
        cudaError.cudaErrorInvalidChannelDescriptor,
        "The runtime has no name for "
            + CUarray_format.stringFor(driverFormat)
            + " with "
            + channels
            + " channels.");
  }

  private int bits(int channel) {
    if (channel == 3 && format == CU_AD_FORMAT_UNORM_INT_101010_2) {
      return 2;
    }
    return channel < channels ? bits : 0;
  }

  cudaChannelFormatDesc describe(cudaChannelFormatDesc desc) {
    desc.x = bits(0);
    desc.y = bits(1);
    desc.z = bits(2);
    desc.w = bits(3);
    desc.f = kind;
    return desc;
  }

  boolean isInteger() {
    return kind == cudaChannelFormatKindSigned || kind == cudaChannelFormatKindUnsigned;
  }

  int elementBytes() {
    if (format >= CU_AD_FORMAT_BC1_UNORM && format <= CU_AD_FORMAT_NV12) {
      throw new Refusal(
          cudaError.cudaErrorNotSupported,
          "Elements of "
              + cudaChannelFormatKind.stringFor(kind)
              + " have no size. Use the cudaMemcpy2D array calls.");
    }
    return (bits(0) + bits(1) + bits(2) + bits(3)) / Byte.SIZE;
  }
}
