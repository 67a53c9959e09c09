package cu4j.generator.emit;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Works out a generated class's imports from its text. */
final class Imports {
  private static final List<String> CLASSES =
      List.of(
          "cu4j.internal.Closer",
          "cu4j.internal.Cublas",
          "cu4j.internal.Driver",
          "cu4j.internal.ErrorMode",
          "cu4j.internal.Handles",
          "cu4j.internal.Nvrtc",
          "cu4j.internal.Startup",
          "cu4j.internal.StructText",
          "cu4j.internal.Trace",
          "cu4j.internal.cublas.BlasCopy",
          "cu4j.internal.cublas.BlasLogger",
          "cu4j.internal.cublas.BlasStart",
          "cu4j.internal.cublas.ComplexArrays",
          "cu4j.internal.cublas.ComputeTypes",
          "cu4j.internal.cublas.Legacy",
          "cu4j.internal.cublas.LegacyCall",
          "cu4j.internal.cublas.Operands",
          "cu4j.internal.launch.ArgumentBlock",
          "cu4j.internal.launch.KernelArguments",
          "jcuda.LogLevel",
          "jcuda.NativePointerObject",
          "jcuda.Pointer",
          "jcuda.cuComplex",
          "jcuda.cuDoubleComplex",
          "jcuda.jcublas.cublasHandle",
          "jcuda.nvrtc.nvrtcFlowCallback",
          "jcuda.nvrtc.nvrtcProgram",
          "jcuda.runtime.cudaStream_t",
          "org.jspecify.annotations.Nullable");

  private Imports() {}

  static String of(String packageName, String body) {
    String code = body.replaceAll("(?s)/\\*.*?\\*/", "").replaceAll("\\bjcuda(\\.\\w+)+", "");
    Set<String> imports = new TreeSet<>();
    for (String name : CLASSES) {
      int dot = name.lastIndexOf('.');
      if (!name.substring(0, dot).equals(packageName) && uses(code, name.substring(dot + 1))) {
        imports.add(name);
      }
    }
    if (!packageName.equals("jcuda.driver") && uses(code, "CU[a-z]\\w+")) {
      imports.add("jcuda.driver.*");
    }
    StringBuilder text = new StringBuilder();
    imports.forEach(name -> text.append("import ").append(name).append(";\n"));
    return imports.isEmpty() ? "" : text + "\n";
  }

  private static boolean uses(String code, String name) {
    return Pattern.compile("\\b" + name + "\\b").matcher(code).find();
  }
}
