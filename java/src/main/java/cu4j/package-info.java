/**
 * The safe API: GPU programs with no contexts to manage, no arguments to pack and no crashes.
 *
 * <pre>{@code
 * interface Kernels { void add(Grid grid, int n, DeviceFloats a, DeviceFloats b, DeviceFloats sum); }
 *
 * try (Gpu gpu = Gpu.open(); var a = gpu.upload(x); var b = gpu.upload(y); var sum = gpu.floats(n)) {
 *   gpu.compile(source).bind(Kernels.class).add(Grid.covering(n), n, a, b, sum);
 *   float[] result = sum.toArray();
 * }
 * }</pre>
 *
 * <p>Start at {@link cu4j.Gpu}. Every object here may be used from any thread. A failure of CUDA or
 * of the compiler is a {@link jcuda.CudaException} with the whole explanation in its message,
 * whatever JCuda's exception switches say. A wrong argument is an {@link IllegalArgumentException},
 * an {@link IndexOutOfBoundsException} or a {@link NullPointerException}, and use after close is an
 * {@link IllegalStateException}.
 */
@NullMarked
package cu4j;

import org.jspecify.annotations.NullMarked;
