package jcuda.nvptxcompiler;

import static cu4j.internal.error.Failures.requireArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_ERROR_COMPILER_INVOCATION_INCOMPLETE;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_ERROR_INTERNAL;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_ERROR_INVALID_COMPILER_HANDLE;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_ERROR_INVALID_INPUT;
import static jcuda.nvptxcompiler.nvPTXCompileResult.NVPTXCOMPILE_SUCCESS;

import cu4j.internal.error.ErrorMode;
import cu4j.internal.error.Failures.Failure;
import cu4j.internal.error.Trace;
import cu4j.internal.load.CudaLibraries;
import cu4j.internal.memory.Handles;
import cu4j.internal.nvjitlink.Link;
import cu4j.internal.nvjitlink.NvJitLink;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import jcuda.LogLevel;
import org.jspecify.annotations.Nullable;

/**
 * Compiles PTX to a cubin, with no driver. NVIDIA ships this compiler only as a static library, so
 * the work is done by the copy inside nvJitLink. Each function gives an {@link nvPTXCompileResult}.
 */
public class JNvPTXCompiler {
  private static final ErrorMode ERRORS = new ErrorMode();
  private static final AtomicLong HANDLES = new AtomicLong();

  private JNvPTXCompiler() {}

  /**
   * Chooses JCuda's exact behaviour: with true every error throws a {@link jcuda.CudaException}
   * whose message is the error's name, and with false every error is returned. Until this is
   * called, errors throw with an explanation.
   */
  public static void setExceptionsEnabled(boolean enabled) {
    ERRORS.setEnabled(enabled);
  }

  /** From {@link LogLevel#LOG_TRACE} up, logs each call of nvJitLink. */
  public static void setLogLevel(LogLevel logLevel) {
    Trace.setLevel(logLevel);
  }

  /** Gives the version of the CUDA Toolkit that the compiler is from. */
  public static int nvPTXCompilerGetVersion(int[] major, int[] minor) {
    String function = "nvPTXCompilerGetVersion";
    requireArgument(major, function, "major");
    requireArgument(minor, function, "minor");
    if (major.length == 0 || minor.length == 0) {
      return fail(function, NVPTXCOMPILE_ERROR_INVALID_INPUT, "major and minor need one element.");
    }
    String problem = CudaLibraries.problem(NvJitLink.LIBRARY);
    if (problem != null) {
      return fail(function, NVPTXCOMPILE_ERROR_INTERNAL, problem);
    }
    int[] version = Link.version();
    major[0] = version[0];
    minor[0] = version[1];
    return NVPTXCOMPILE_SUCCESS;
  }

  /** Takes a copy of the first {@code ptxCodeLen} bytes of the PTX, which need no final NUL. */
  public static int nvPTXCompilerCreate(
      nvPTXCompilerHandle compiler, long ptxCodeLen, byte[] ptxCode) {
    String function = "nvPTXCompilerCreate";
    requireArgument(compiler, function, "compiler");
    requireArgument(ptxCode, function, "ptxCode");
    if (ptxCodeLen <= 0 || ptxCodeLen > ptxCode.length) {
      return fail(
          function,
          NVPTXCOMPILE_ERROR_INVALID_INPUT,
          "ptxCodeLen is %s, and ptxCode has %s bytes.".formatted(ptxCodeLen, ptxCode.length));
    }
    Handles.wrap(compiler, HANDLES.incrementAndGet()).program =
        new PtxProgram(ptxCode, (int) ptxCodeLen);
    return NVPTXCOMPILE_SUCCESS;
  }

  /** Forgets the PTX and what was made of it. */
  public static int nvPTXCompilerDestroy(nvPTXCompilerHandle compiler) {
    return with(
        "nvPTXCompilerDestroy",
        compiler,
        program -> {
          Handles.wrap(compiler, 0).program = null;
          return NVPTXCOMPILE_SUCCESS;
        });
  }

  /** Compiles with ptxas's options, such as {@code --gpu-name=sm_90}. */
  public static int nvPTXCompilerCompile(
      nvPTXCompilerHandle compiler, int numCompileOptions, String @Nullable [] compileOptions) {
    String function = "nvPTXCompilerCompile";
    List<String> given = compileOptions == null ? List.of() : Arrays.asList(compileOptions);
    if (numCompileOptions < 0 || numCompileOptions > given.size()) {
      return fail(
          function,
          NVPTXCOMPILE_ERROR_INVALID_INPUT,
          "numCompileOptions is %s, and there are %s.".formatted(numCompileOptions, given.size()));
    }
    List<String> options = given.subList(0, numCompileOptions);
    options.forEach(option -> requireArgument(option, function, "compileOptions"));
    return with(function, compiler, program -> compile(function, program, options));
  }

  /** Gives the cubin's length. */
  public static int nvPTXCompilerGetCompiledProgramSize(
      nvPTXCompilerHandle compiler, long[] binaryImageSize) {
    return size(
        "nvPTXCompilerGetCompiledProgramSize", compiler, PtxProgram::cubin, binaryImageSize);
  }

  /** Gives the cubin. */
  public static int nvPTXCompilerGetCompiledProgram(
      nvPTXCompilerHandle compiler, byte[] binaryImage) {
    return copy("nvPTXCompilerGetCompiledProgram", compiler, PtxProgram::cubin, binaryImage);
  }

  /** Gives the length of the last compilation's errors, without a final NUL. */
  public static int nvPTXCompilerGetErrorLogSize(
      nvPTXCompilerHandle compiler, long[] errorLogSize) {
    return size("nvPTXCompilerGetErrorLogSize", compiler, PtxProgram::errorLog, errorLogSize);
  }

  /** Gives those errors, and a NUL after them if there is room. */
  public static int nvPTXCompilerGetErrorLog(nvPTXCompilerHandle compiler, byte[] errorLog) {
    return copy("nvPTXCompilerGetErrorLog", compiler, PtxProgram::errorLog, errorLog);
  }

  /** Gives the length of the last compilation's other messages, without a final NUL. */
  public static int nvPTXCompilerGetInfoLogSize(nvPTXCompilerHandle compiler, long[] infoLogSize) {
    return size("nvPTXCompilerGetInfoLogSize", compiler, PtxProgram::infoLog, infoLogSize);
  }

  /** Gives those messages, and a NUL after them if there is room. */
  public static int nvPTXCompilerGetInfoLog(nvPTXCompilerHandle compiler, byte[] infoLog) {
    return copy("nvPTXCompilerGetInfoLog", compiler, PtxProgram::infoLog, infoLog);
  }

  private static int compile(String function, PtxProgram program, List<String> options) {
    int[] major = new int[1];
    int[] minor = new int[1];
    int result = nvPTXCompilerGetVersion(major, minor);
    if (result != NVPTXCOMPILE_SUCCESS) {
      return result;
    }
    result = program.compile(options, major[0], minor[0]);
    return result == NVPTXCOMPILE_SUCCESS
        ? result
        : fail(function, result, new String(program.errorLog(), UTF_8));
  }

  private static int size(
      String function,
      nvPTXCompilerHandle compiler,
      Function<PtxProgram, byte @Nullable []> output,
      long[] size) {
    requireArgument(size, function, "size");
    return withOutput(
        function,
        compiler,
        output,
        bytes -> {
          if (size.length == 0) {
            return fail(function, NVPTXCOMPILE_ERROR_INVALID_INPUT, "The size needs one element.");
          }
          size[0] = bytes.length;
          return NVPTXCOMPILE_SUCCESS;
        });
  }

  private static int copy(
      String function,
      nvPTXCompilerHandle compiler,
      Function<PtxProgram, byte @Nullable []> output,
      byte[] target) {
    requireArgument(target, function, "output");
    return withOutput(
        function,
        compiler,
        output,
        bytes -> {
          if (target.length < bytes.length) {
            return fail(
                function,
                NVPTXCOMPILE_ERROR_INVALID_INPUT,
                "The array has %s bytes, and needs %s.".formatted(target.length, bytes.length));
          }
          System.arraycopy(bytes, 0, target, 0, bytes.length);
          Arrays.fill(target, bytes.length, Math.min(target.length, bytes.length + 1), (byte) 0);
          return NVPTXCOMPILE_SUCCESS;
        });
  }

  private static int withOutput(
      String function,
      nvPTXCompilerHandle compiler,
      Function<PtxProgram, byte @Nullable []> output,
      ToIntFunction<byte[]> use) {
    return with(
        function,
        compiler,
        program -> {
          byte[] bytes = output.apply(program);
          return bytes != null
              ? use.applyAsInt(bytes)
              : fail(
                  function,
                  NVPTXCOMPILE_ERROR_COMPILER_INVOCATION_INCOMPLETE,
                  "nvPTXCompilerCompile has not succeeded.");
        });
  }

  private static int with(
      String function, nvPTXCompilerHandle compiler, ToIntFunction<PtxProgram> work) {
    requireArgument(compiler, function, "compiler");
    PtxProgram program = compiler.program;
    return program != null
        ? work.applyAsInt(program)
        : fail(
            function,
            NVPTXCOMPILE_ERROR_INVALID_COMPILER_HANDLE,
            "The handle was never created, or has been destroyed.");
  }

  private static int fail(String function, int code, String why) {
    return ERRORS.check(new Failure(function, "", code, nvPTXCompileResult.stringFor(code), why));
  }
}
