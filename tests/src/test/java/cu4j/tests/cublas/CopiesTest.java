package cu4j.tests.cublas;

import static jcuda.Sizeof.FLOAT;
import static jcuda.cuComplex.cuCmplx;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.jcublas.JCublas2.cublasGetMatrix;
import static jcuda.jcublas.JCublas2.cublasGetVector;
import static jcuda.jcublas.JCublas2.cublasSetMatrix;
import static jcuda.jcublas.JCublas2.cublasSetVector;
import static jcuda.jcublas.JCublas2.cublasSetVector_64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The Set and Get functions. They are the driver's copies, so the simulator runs them. */
class CopiesTest extends BlasTestCase {
  private static final float[] SOURCE = {1, 2, 3, 4, 5, 6, 7, 8};

  static Stream<Method> copiesOfPointers() {
    return Stream.of(JCublas.class, JCublas2.class)
        .flatMap(type -> Arrays.stream(type.getMethods()))
        .filter(method -> method.getName().matches("cublas[SG]et(Vector|Matrix).*"))
        .filter(method -> Arrays.stream(method.getParameterTypes()).noneMatch(Class::isArray));
  }

  @ParameterizedTest
  @MethodSource("copiesOfPointers")
  void copiesTheElementsAndLeavesTheGaps(Method method) throws ReflectiveOperationException {
    if (method.getName().contains("Vector")) {
      assertThat(copy(method, List.of(4), 1, 1)).containsExactly(1, 2, 3, 4, 0, 0, 0, 0);
      assertThat(copy(method, List.of(3), 3, 2)).containsExactly(1, 0, 4, 0, 7, 0, 0, 0);
      assertThat(copy(method, List.of(2), 1, 7)).containsExactly(1, 0, 0, 0, 0, 0, 0, 2);
      assertThat(copy(method, List.of(0), 1, 1)).containsOnly(0);
    } else {
      assertThat(copy(method, List.of(2, 3), 2, 2)).containsExactly(1, 2, 3, 4, 5, 6, 0, 0);
      assertThat(copy(method, List.of(3, 2), 4, 5)).containsExactly(1, 2, 3, 0, 0, 5, 6, 7);
      assertThat(copy(method, List.of(3, 0), 4, 5)).containsOnly(0);
    }
  }

  private float[] copy(Method method, List<Integer> sizes, int sourceStep, int targetStep)
      throws ReflectiveOperationException {
    boolean sets = method.getName().contains("Set");
    float[] target = new float[SOURCE.length];
    CUdeviceptr memory = device(sets ? target : SOURCE);
    List<Object> arguments = new ArrayList<>(sizes);
    arguments.addAll(
        List.of(
            FLOAT,
            sets ? host(SOURCE) : memory,
            sourceStep,
            sets ? memory : host(target),
            targetStep));
    try (CUstream stream = new CUstream()) {
      cuStreamCreate(stream, 0);
      if (method.getName().contains("Async")) {
        arguments.add(new cudaStream_t(stream));
      }
      assertThat(method.invoke(null, arguments.toArray())).isEqualTo(0);
      cuStreamSynchronize(stream);
    }
    return sets ? read(memory, SOURCE.length) : target;
  }

  @Test
  void aLargeVectorGoesThereAndBack() {
    float[] values = new float[3 << 20];
    for (int i = 0; i < values.length; i++) {
      values[i] = i;
    }
    float[] back = new float[values.length];
    CUdeviceptr memory = device(back);
    cublasSetVector(values.length, FLOAT, host(values), 1, memory, 1);
    cublasGetVector(values.length, FLOAT, memory, 1, host(back), 1);
    assertThat(Arrays.mismatch(back, values)).isEqualTo(-1);
  }

  @Test
  void aShortHostArrayIsNamed() {
    CUdeviceptr memory = device(SOURCE);
    isIllegal(
        () -> cublasSetVector(3, FLOAT, host(1, 2), 1, memory, 1),
        "cublasSetVector: x holds 8 bytes",
        "needs 12");
    isIllegal(
        () -> cublasGetVector(2, FLOAT, memory, 1, host(1, 2), 2),
        "cublasGetVector: y holds 8 bytes",
        "needs 12");
    isIllegal(
        () -> cublasGetMatrix(2, 2, FLOAT, memory, 2, host(1, 2, 3, 4), 3),
        "cublasGetMatrix: B holds 16 bytes");
    isIllegal(() -> cublasSetVector_64(1L << 62, FLOAT, host(1), 1, memory, 1), "overflows");
    assertThat(read(memory, SOURCE.length)).isEqualTo(SOURCE);
  }

  @Test
  void shortOrFreedDeviceMemoryIsRefused() {
    CUdeviceptr memory = device(0, 0);
    fails(
        () -> cublasSetVector(3, FLOAT, host(SOURCE), 1, memory, 1),
        INVALID + " in cublasSetVector",
        "y is at offset 0",
        "8 bytes");
    fails(() -> cublasSetVector(2, FLOAT, host(SOURCE), 1, memory, 2), INVALID);
    fails(() -> cublasGetMatrix(1, 2, FLOAT, memory, 2, host(0, 0), 1), INVALID);
    assertThat(read(memory, 2)).containsOnly(0);
    memory.close();
    fails(() -> cublasGetVector(1, FLOAT, memory, 1, host(0), 1), INVALID, "in x was freed");
  }

  @Test
  void swappedSidesAreRefused() {
    CUdeviceptr memory = device(0);
    isIllegal(
        () -> cublasSetVector(1, FLOAT, memory, 1, host(0), 1),
        "cublasSetVector: y points into the Java heap");
    isIllegal(() -> cublasGetVector(1, FLOAT, memory, 1, memory, 1), "y is device memory");
  }

  @Test
  void badSizesAreNamed() {
    CUdeviceptr memory = device(SOURCE);
    Pointer values = host(SOURCE);
    fails(() -> cublasSetVector(-1, FLOAT, values, 1, memory, 1), INVALID, "n is -1");
    fails(() -> cublasSetVector(1, 0, values, 1, memory, 1), INVALID, "elemSize is 0");
    fails(() -> cublasSetVector(2, FLOAT, values, 1, memory, 0), INVALID, "incy is 0");
    fails(
        () -> cublasSetMatrix(3, 2, FLOAT, values, 2, memory, 3),
        INVALID,
        "lda is 2, and must be at least 3");
  }

  @Test
  void complexVectorsKeepTheirObjects() {
    CUdeviceptr memory = device(new float[6]);
    cuComplex[] source = {null, cuCmplx(1, 2), null, cuCmplx(3, 4)};
    JCublas.cublasSetVector(2, source, 1, 2, memory, 2);
    assertThat(read(memory, 6)).containsExactly(1, 2, 0, 0, 3, 4);
    cuComplex kept = cuCmplx(0, 0);
    cuComplex[] target = {null, kept, null};
    JCublas.cublasGetVector(2, memory, 2, target, 1, 1);
    assertThat(target[0]).isNull();
    assertThat(new float[] {kept.x, kept.y, target[2].x, target[2].y}).containsExactly(1, 2, 3, 4);

    isIllegal(
        () -> JCublas.cublasSetVector(3, source, 1, 2, memory, 1),
        "x has 4 elements",
        "needs 5 from offset 1");
    assertThatThrownBy(() -> JCublas.cublasSetVector(2, source, 1, 1, memory, 1))
        .isInstanceOf(NullPointerException.class)
        .hasMessage("cublasSetVector: x[2] is null");
  }

  @Test
  void complexMatricesHaveAnOffsetAndALeadingDimension() {
    CUdeviceptr memory = device(new float[20]);
    cuDoubleComplex[] source = new cuDoubleComplex[6];
    Arrays.setAll(source, i -> cuDoubleComplex.cuCmplx(i, -i));
    JCublas.cublasSetMatrix(2, 2, source, 1, 3, memory, 3);
    cuDoubleComplex[] target = new cuDoubleComplex[4];
    JCublas.cublasGetMatrix(2, 2, memory, 3, target, 0, 2);
    assertThat(target).extracting(value -> value.x).containsExactly(1.0, 2.0, 4.0, 5.0);
    assertThat(target).extracting(value -> value.y).containsExactly(-1.0, -2.0, -4.0, -5.0);
  }
}
