package jcuda.nvptxcompiler;

import static cu4j.internal.nvjitlink.nvJitLinkInputType.NVJITLINK_INPUT_PTX;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import cu4j.internal.nvjitlink.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.CudaException;
import org.jspecify.annotations.Nullable;

/** Compiles PTX with ptxas's options, through the ptxas that nvJitLink holds. */
final class PtxProgram {
  private static final Pattern TARGET =
      Pattern.compile("(?m)^\\s*+\\.target\\s++sm_(\\d{2,3})(\\w?)");
  private static final Pattern GPU_NAME =
      Pattern.compile("(?:--gpu-name|-arch)(?:[= ]\\s*(\\S+))?");

  private final byte[] ptx;
  private volatile byte @Nullable [] cubin;
  private volatile String errors = "";
  private volatile String information = "";

  PtxProgram(byte[] code, int length) {
    ptx = Arrays.copyOf(code, length + 1);
    ptx[length] = 0;
  }

  /** Null until a compilation has succeeded. */
  byte @Nullable [] cubin() {
    return cubin;
  }

  byte[] errorLog() {
    return errors.getBytes(UTF_8);
  }

  byte[] infoLog() {
    return information.getBytes(UTF_8);
  }

  /** Gives an {@link nvPTXCompileResult}. */
  synchronized int compile(List<String> options, int linkerMajor, int linkerMinor) {
    cubin = null;
    errors = "";
    information = "";
    try (Link link = new Link(translate(options, linkerMajor, linkerMinor))) {
      link.add(NVJITLINK_INPUT_PTX, ptx, "input.ptx");
      cubin = link.cubin();
      errors = link.errorLog();
      information = link.infoLog();
      return nvPTXCompileResult.NVPTXCOMPILE_SUCCESS;
    } catch (CudaException e) {
      errors = String.valueOf(e.getMessage());
      return errors.contains("Unsupported .version")
          ? nvPTXCompileResult.NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION
          : nvPTXCompileResult.NVPTXCOMPILE_ERROR_COMPILATION_FAILURE;
    }
  }

  private List<String> translate(List<String> options, int linkerMajor, int linkerMinor) {
    List<String> words = new ArrayList<>();
    String architecture = null;
    for (Iterator<String> rest = options.iterator(); rest.hasNext(); ) {
      String option = rest.next().strip();
      Matcher name = GPU_NAME.matcher(option);
      if (name.matches()) {
        architecture = name.group(1) != null ? name.group(1) : rest.hasNext() ? rest.next() : "";
      } else if (option.equals("--compile-only") || option.equals("-c")) {
        words.add("-r");
      } else {
        Pattern.compile("\\s+").splitAsStream(option).forEach(word -> words.add("-Xptxas=" + word));
        if (option.equals("--verbose") || option.equals("-v")) {
          words.add("-verbose");
        }
      }
    }
    architecture = architecture != null ? architecture : ownArchitecture(linkerMajor);
    // nvJitLink ends the process over some names.
    if (!architecture.matches("sm_([5-9]\\d|1\\d\\d)[af]?")) {
      throw new CudaException(
          "--gpu-name takes a name such as sm_90, not \"" + architecture + "\".");
    }
    if (words.contains("-r") && linkerMajor < 13) {
      throw new CudaException("--compile-only needs nvJitLink 13 or later.");
    }
    // What comes from the driver's cache lacks ptxas's messages. Older linkers refuse the option.
    if (linkerMajor > 12 || linkerMinor >= 6) {
      words.add("-no-cache");
    }
    words.add("-arch=" + architecture);
    return words;
  }

  /** What the PTX was written for, or else the oldest that this version of ptxas has. */
  private String ownArchitecture(int linkerMajor) {
    int oldest = linkerMajor >= 13 ? 75 : 52;
    Matcher target = TARGET.matcher(new String(ptx, ISO_8859_1));
    return target.find() && Integer.parseInt(target.group(1)) >= oldest
        ? "sm_" + target.group(1) + target.group(2)
        : "sm_" + oldest;
  }
}
