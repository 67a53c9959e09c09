package cu4j.tests.cublas;

import static jcuda.cudaDataType.CUDA_C_32F;
import static jcuda.cudaDataType.CUDA_C_64F;
import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.cudaDataType.CUDA_R_32I;
import static jcuda.cudaDataType.CUDA_R_64F;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.Pointer;

/** A type of element, by BLAS's letter, and its form in a Java array. */
enum Precision {
  S(4, CUDA_R_32F),
  D(8, CUDA_R_64F),
  C(8, CUDA_C_32F),
  Z(16, CUDA_C_64F),
  INT(4, CUDA_R_32I);

  final int bytes;
  final int dataType;

  Precision(int bytes, int dataType) {
    this.bytes = bytes;
    this.dataType = dataType;
  }

  boolean isComplex() {
    return this == C || this == Z;
  }

  Precision real() {
    return this == C ? S : this == Z ? D : this;
  }

  double tolerance() {
    return real() == S ? 2e-5 : 1e-12;
  }

  Object encode(Complex... values) {
    double[] parts =
        Arrays.stream(values)
            .flatMapToDouble(v -> Arrays.stream(new double[] {v.re(), v.im()}, 0, parts()))
            .toArray();
    if (real() == D) {
      return parts;
    } else if (this == INT) {
      return Arrays.stream(parts).mapToInt(part -> (int) part).toArray();
    }
    float[] floats = new float[parts.length];
    for (int i = 0; i < parts.length; i++) {
      floats[i] = (float) parts[i];
    }
    return floats;
  }

  Complex[] decode(Object array) {
    return IntStream.range(0, Array.getLength(array) / parts())
        .mapToObj(
            i ->
                new Complex(
                    Array.getDouble(array, i * parts()),
                    isComplex() ? Array.getDouble(array, 2 * i + 1) : 0))
        .toArray(Complex[]::new);
  }

  private int parts() {
    return isComplex() ? 2 : 1;
  }

  static Pointer pointer(Object array) {
    if (array instanceof float[] floats) {
      return Pointer.to(floats);
    }
    return array instanceof int[] ints ? Pointer.to(ints) : Pointer.to((double[]) array);
  }
}
