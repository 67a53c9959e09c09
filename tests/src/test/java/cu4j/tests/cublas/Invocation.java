package cu4j.tests.cublas;

import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_32F;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_64F;
import static jcuda.jcublas.cublasGemmAlgo.CUBLAS_GEMM_DEFAULT;
import static org.assertj.core.api.Assertions.fail;

import cu4j.tests.cublas.Problem.Memory;
import cu4j.tests.cublas.Problem.Place;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.cublasHandle;

/** Lays a problem out in memory, calls its routine by reflection, and checks all that it holds. */
final class Invocation {
  static final int BLOCK_BYTES = 16384;

  /** An argument in device memory, which ends where its allocation does. */
  record Operand(int position, String name, int elementBytes) {}

  final Object[] arguments;
  final List<Operand> operands = new ArrayList<>();

  private final Problem problem;
  private final cublasHandle handle;
  private final Iterator<CUdeviceptr> blocks;
  private final boolean scalarsOnDevice;
  private final Map<String, Object> arrays = new HashMap<>();
  private final Map<String, CUdeviceptr> uploaded = new HashMap<>();

  Invocation(
      Problem problem, cublasHandle handle, List<CUdeviceptr> blocks, boolean scalarsOnDevice) {
    this.problem = problem;
    this.handle = handle;
    this.blocks = blocks.iterator();
    this.scalarsOnDevice = scalarsOnDevice;
    Parameter[] parameters = problem.routine.method().getParameters();
    arguments = new Object[parameters.length];
    Arrays.setAll(arguments, i -> argument(i, parameters[i].getName(), parameters[i].getType()));
  }

  private Object argument(int position, String name, Class<?> type) {
    String key = name.equals("devInfoArray") ? name : name.replaceFirst("[aA]rray$", "");
    Memory memory = problem.memories.get(key);
    if (type == cublasHandle.class) {
      return handle;
    } else if (memory == null) {
      return type == char.class ? letter(name) : (Object) number(name);
    }
    Object array =
        type == long[].class
            ? new long[] {-1}
            : memory.precision().encode(memory.before().toArray(Complex[]::new));
    arrays.put(key, array);
    if (type != Pointer.class) {
      return type.isArray() ? array : value(type, memory.before().get(0));
    } else if (memory.place() == Place.HOST
        || (memory.place() == Place.SCALAR && !scalarsOnDevice)) {
      return Precision.pointer(array);
    }
    boolean isTable = memory.place() == Place.TABLE;
    // Members of a table must be aligned to 16 bytes, which the end of a block would not give.
    CUdeviceptr start = upload(Precision.pointer(array), bytes(memory), isTable ? 16 : 1);
    uploaded.put(key, start);
    if (memory.place() != Place.SCALAR) {
      operands.add(
          new Operand(position, name, isTable ? Sizeof.POINTER : memory.precision().bytes));
    }
    return isTable ? table(start, (long) memory.stride() * memory.precision().bytes) : start;
  }

  private CUdeviceptr table(CUdeviceptr first, long strideBytes) {
    Pointer[] members = new Pointer[Problem.BATCH];
    Arrays.setAll(members, i -> first.withByteOffset(i * strideBytes));
    return upload(Pointer.to(members), members.length * Sizeof.POINTER, 1);
  }

  private CUdeviceptr upload(Pointer source, int bytes, int alignment) {
    CUdeviceptr start = blocks.next().withByteOffset((BLOCK_BYTES - bytes) & -alignment);
    cuMemcpyHtoD(start, source, bytes);
    return start;
  }

  private static int bytes(Memory memory) {
    return memory.before().size() * memory.precision().bytes;
  }

  private Character letter(String name) {
    String letters =
        switch (name) {
          case "uplo" -> "LU";
          case "side" -> "LR";
          case "diag" -> "NU";
          default -> "NTC";
        };
    char letter = letters.charAt(number(name));
    return problem.round % 2 == 0 ? letter : Character.toLowerCase(letter);
  }

  private int number(String name) {
    if (name.equals("computeType") && problem.routine.method().getName().endsWith("_new")) {
      return problem.precision.real() == Precision.S ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
    } else if (name.matches(".*[tT]ype")) {
      return problem.precision.dataType;
    }
    Integer number =
        name.equals("algo") ? (Integer) CUBLAS_GEMM_DEFAULT : problem.numbers.get(name);
    return number != null
        ? number
        : fail("the reference of " + problem.routine + " has no " + name);
  }

  private static Object value(Class<?> type, Complex value) {
    if (type == cuComplex.class) {
      return cuComplex.cuCmplx((float) value.re(), (float) value.im());
    } else if (type == cuDoubleComplex.class) {
      return cuDoubleComplex.cuCmplx(value.re(), value.im());
    } else if (type == float.class) {
      return (float) value.re();
    }
    return value.re();
  }

  Object call(Object[] values) throws Throwable {
    try {
      return problem.routine.method().invoke(null, values);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }

  void callAndCheck() throws Throwable {
    Object returned = call(arguments);
    problem.memories.forEach(
        (name, memory) -> {
          Object array = arrays.get(name);
          if (uploaded.containsKey(name) && !memory.before().equals(memory.after())) {
            cuMemcpyDtoH(Precision.pointer(array), uploaded.get(name), bytes(memory));
          }
          check(
              name, memory, array == null ? resultOf(returned) : memory.precision().decode(array));
        });
  }

  private static Complex[] resultOf(Object returned) {
    if (returned instanceof cuComplex value) {
      return new Complex[] {new Complex(value.x, value.y)};
    } else if (returned instanceof cuDoubleComplex value) {
      return new Complex[] {new Complex(value.x, value.y)};
    }
    return new Complex[] {Complex.of(((Number) returned).doubleValue())};
  }

  private void check(String name, Memory memory, Complex[] actual) {
    for (int i = 0; i < memory.after().size(); i++) {
      Complex expected = memory.after().get(i);
      boolean right =
          expected == null
              || actual[i].minus(expected).abs()
                  <= memory.precision().tolerance() * (1 + expected.abs());
      if (!right) {
        fail(
            "%s in round %d: %s[%d] is %s, not %s, with %s",
            problem.routine, problem.round, name, i, actual[i], expected, problem.numbers);
      }
    }
  }
}
