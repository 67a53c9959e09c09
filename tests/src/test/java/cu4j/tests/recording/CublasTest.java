package cu4j.tests.recording;

import static cu4j.tests.recording.Recorder.answer;
import static cu4j.tests.recording.Recorder.expect;
import static jcuda.cudaDataType.CUDA_C_64F;
import static jcuda.cudaDataType.CUDA_R_16F;
import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasGemmEx;
import static jcuda.jcublas.JCublas2.cublasGetCudartVersion;
import static jcuda.jcublas.JCublas2.cublasGetLoggerCallback;
import static jcuda.jcublas.JCublas2.cublasGetStatusName;
import static jcuda.jcublas.JCublas2.cublasGetStatusString;
import static jcuda.jcublas.JCublas2.cublasMigrateComputeType_new;
import static jcuda.jcublas.JCublas2.cublasScalEx;
import static jcuda.jcublas.JCublas2.cublasSetLoggerCallback;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_16F;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_32F_PEDANTIC;
import static jcuda.jcublas.cublasMath.CUBLAS_PEDANTIC_MATH;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cu4j.internal.memory.Handles;
import cu4j.internal.memory.Pointers;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasLogCallback;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** cuBLAS's own kinds of rule, and its functions that are written by hand. */
@OnRecorder
class CublasTest {
  /** These are copies of the driver's, and never reach cuBLAS. */
  static final String COPIES = "cublas[GS]et(Vector|Matrix)(Async)?(_64)?";

  private final cublasHandle handle = Made.foreign(cublasHandle.class);
  private final Pointer device = Made.foreign(Pointer.class);
  private final Pointer two = Pointer.to(new float[] {2});

  @Test
  void aHandleIsCreatedAndDestroyedOnce() {
    Made.context();
    long address = Made.by("cublasCreate_v2", "handle");
    cublasCreate(handle);
    expect("cublasDestroy_v2", call -> assertThat(call.value("handle")).isEqualTo(address));
    handle.close();
    assertThatThrownBy(() -> cublasSscal(handle, 1, two, device, 1))
        .hasMessageStartingWith("CUBLAS_STATUS_NOT_INITIALIZED");
  }

  @Test
  void anArrayIsRefusedInDevicePointerMode() {
    expect("cublasGetPointerMode_v2", call -> call.give("mode", CUBLAS_POINTER_MODE_DEVICE));
    assertThatIllegalArgumentException().isThrownBy(() -> cublasSscal(handle, 1, two, device, 1));
    assertThat(Recorder.count("cublasSscal_v2")).isZero();
  }

  @Test
  void aScalarArrivesFromAnyPlaceInItsArray() {
    float[] floats = {1, -2, Float.intBitsToFloat(0x7FC01234)};
    ByteBuffer bytes = ByteBuffer.allocate(12).order(ByteOrder.nativeOrder());
    bytes.asFloatBuffer().put(floats);
    for (int offset = 0; offset <= 8; offset++) {
      int bits = bytes.getInt(offset);
      expect("cublasSscal_v2", call -> assertThat((int) call.at("alpha").get(4)).isEqualTo(bits));
      cublasSscal(handle, 1, Pointer.to(floats).withByteOffset(offset), device, 1);
    }
    for (int offset : new int[] {-4, 9, 12}) {
      Pointer outside = Pointer.to(floats).withByteOffset(offset);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> cublasSscal(handle, 1, outside, device, 1))
          .withMessageContaining("alpha holds 12 bytes");
    }
  }

  @Test
  void aScalarMaySpanElementsOfItsArray() {
    long half = Double.doubleToLongBits(0.5);
    for (Pointer alpha :
        List.of(
            Pointer.to(new double[] {1, 0.5}).withByteOffset(8),
            Pointer.to(new float[] {0, Float.intBitsToFloat((int) (half >> 32))}))) {
      expect("cublasDscal_v2", call -> assertThat(call.at("alpha").get(8)).isEqualTo(half));
      JCublas2.cublasDscal(handle, 1, alpha, device, 1);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JCublas2.cublasDscal(handle, 1, two, device, 1));
  }

  @Test
  void aVectorMustFitItsAllocation() {
    try (CUdeviceptr sevenFloats = Made.memory(28)) {
      assertThat(cublasSscal(handle, 3, two, sevenFloats, 3)).isZero();
      assertThatThrownBy(() -> cublasSscal(handle, 3, two, sevenFloats, 4))
          .hasMessageContainingAll("CUBLAS_STATUS_INVALID_VALUE", "36 bytes");
    }
  }

  @Test
  void aTypeDecidesTheSizeOfAnUntypedScalar() {
    expect("cublasScalEx", call -> assertThat(call.at("alpha").plus(8).get(8)).isEqualTo(-2));
    scaleComplex(1, -2);
    assertThatIllegalArgumentException().isThrownBy(() -> scaleComplex(1));
  }

  private void scaleComplex(long... alpha) {
    cublasScalEx(handle, 1, Pointer.to(alpha), CUDA_C_64F, device, CUDA_C_64F, 1, CUDA_C_64F);
  }

  @Test
  void aDataTypeStandsForAComputeType() {
    Pointer half = Pointer.to(new short[] {0x3C00});
    expect(
        "cublasGemmEx",
        call ->
            assertThat(List.of(call.value("computeType"), call.at("beta").get(2)))
                .containsExactly((long) CUBLAS_COMPUTE_16F, 0x3C00L));
    int type = CUDA_R_16F;
    cublasGemmEx(
        handle, 0, 0, 1, 1, 1, half, device, type, 1, device, type, 1, half, device, type, 1, type,
        0);

    int[] migrated = new int[1];
    answer("cublasGetMathMode", call -> call.give("mode", CUBLAS_PEDANTIC_MATH));
    cublasMigrateComputeType_new(handle, CUDA_R_32F, migrated);
    assertThat(migrated).containsExactly(CUBLAS_COMPUTE_32F_PEDANTIC);
  }

  @Test
  void functionsThatGiveNoStatus() {
    expect("cublasGetCudartVersion", call -> call.result = 13010);
    expect(
        "cublasGetStatusString",
        call -> call.result = Memory.of("status " + call.value("status")).address());
    assertThat(cublasGetCudartVersion()).isEqualTo(13010);
    assertThat(cublasGetStatusString(7)).isEqualTo("status 7");
    assertThat(cublasGetStatusName(7)).isEqualTo("CUBLAS_STATUS_INVALID_VALUE");
  }

  @Test
  void theLoggerHearsUntilItIsRemoved() {
    List<String> heard = new ArrayList<>();
    cublasLogCallback[] logger = {heard::add};
    long[] code = new long[1];
    long[] message = {Memory.of("a line").address()};
    expect("cublasSetLoggerCallback", call -> code[0] = call.value("userCallback"));
    cublasSetLoggerCallback(logger[0]);
    Natives.callBack(code[0], message, false);

    expect("cublasSetLoggerCallback", call -> assertThat(call.value("userCallback")).isZero());
    cublasSetLoggerCallback(null);
    Natives.callBack(code[0], message, false);
    cublasGetLoggerCallback(logger);
    assertThat(heard).containsExactly("a line");
    assertThat(logger).containsOnlyNulls();
  }

  /** Those that take arrays of complex numbers pack them, and then go the same way. */
  static Stream<Method> copies() {
    return Stream.of(JCublas.class, JCublas2.class)
        .flatMap(facade -> Stream.of(facade.getMethods()))
        .filter(method -> method.getName().matches(COPIES))
        .filter(method -> Stream.of(method.getParameterTypes()).noneMatch(Class::isArray));
  }

  @ParameterizedTest
  @MethodSource("copies")
  void aCopyBecomesTheDrivers(Method copy) throws ReflectiveOperationException {
    Made.context();
    String name = copy.getName();
    boolean matrix = name.contains("Matrix");
    boolean async = name.contains("Async");
    Pointer source = Made.foreign(Pointer.class);
    Pointer target = Made.foreign(Pointer.class);
    cudaStream_t stream = Made.foreign(cudaStream_t.class);
    List<Object> arguments = new ArrayList<>(matrix ? List.of(2) : List.of());
    arguments.addAll(List.of(3, 4, source, 5, target, 6));
    arguments.addAll(async ? List.of(stream) : List.of());
    List<String> sides =
        name.contains("Set") ? List.of("srcHost", "dstDevice") : List.of("srcDevice", "dstHost");
    Facts.Struct layout = Facts.struct(CUDA_MEMCPY2D.class);
    expect(
        async ? "cuMemcpy2DAsync" : "cuMemcpy2D",
        call -> {
          Function<String, Long> field = f -> call.at("pCopy").plus(layout.offset(f)).get(8);
          assertThat(sides.stream().map(field))
              .containsExactly(Pointers.address(source), Pointers.address(target));
          assertThat(Stream.of("WidthInBytes", "Height", "srcPitch", "dstPitch").map(field))
              .containsExactly(matrix ? 8L : 4L, 3L, 20L, 24L);
          assertThat(!async || call.value("hStream") == Handles.address(stream)).isTrue();
        });
    copy.invoke(null, arguments.toArray());
  }
}
