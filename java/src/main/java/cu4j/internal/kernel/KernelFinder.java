package cu4j.internal.kernel;

import static cu4j.internal.Failures.require;
import static jcuda.driver.CUresult.CUDA_SUCCESS;

import cu4j.internal.Driver;
import cu4j.internal.KernelName;
import cu4j.internal.compile.Compiled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jcuda.CudaException;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import org.jspecify.annotations.Nullable;

/** Finds a module's kernels by their C++ names. The module's context must be current. */
public final class KernelFinder {
  /**
   * A kernel that was found.
   *
   * @param function its handle
   * @param signature its parameters
   */
  public record Found(CUfunction function, Signature signature) {}

  private final CUmodule module;
  private final @Nullable String ptx;
  private final Map<String, String> instantiated = new HashMap<>();

  /** Takes the compilation that the module came from, if it came from one. */
  public KernelFinder(CUmodule module, @Nullable Compiled compiled) {
    this.module = module;
    ptx = compiled == null ? null : compiled.ptx();
    if (compiled != null) {
      compiled.symbols().forEach((expression, symbol) -> instantiated.put(key(expression), symbol));
    }
  }

  /** Returns the one kernel with this name. */
  public Found find(String name) {
    List<Found> all = findAll(name);
    if (all.size() > 1) {
      throw new CudaException(
          "\"%s\" is the name of %s kernels. Write one of them out:\n%s"
              .formatted(name, all.size(), list(all)));
    }
    return all.get(0);
  }

  /** Returns every overload and instance with this name, and throws if there is none. */
  public List<Found> findAll(String name) {
    String wanted = symbolOf(name);
    List<String> symbols = symbols();
    List<KernelName> matches =
        symbols.contains(wanted)
            ? List.of(KernelName.parse(wanted))
            : symbols.stream().map(KernelName::parse).filter(k -> k.matches(wanted)).toList();
    // A kernel's full name is no abbreviation of the same name in some namespace.
    List<KernelName> exact = matches.stream().filter(k -> k.matches("::" + wanted)).toList();
    if (matches.isEmpty()) {
      // The driver may know better. If not, its failure lists the kernels that there are.
      return List.of(open(KernelName.parse(wanted)));
    }
    return (exact.isEmpty() ? matches : exact).stream().map(this::open).toList();
  }

  /** Returns the symbol of a name that was instantiated, and any other name as it is. */
  public String symbolOf(String name) {
    return instantiated.getOrDefault(key(name), name);
  }

  /** Lists kernels for a message, one a line. */
  public static String list(List<Found> kernels) {
    return kernels.stream()
        .map(kernel -> "  " + kernel.signature())
        .sorted()
        .collect(Collectors.joining("\n"));
  }

  private Found open(KernelName name) {
    CUfunction function = new CUfunction();
    require(Driver.cuModuleGetFunction(function, module, name.symbol()));
    return new Found(function, Signature.of(function, name, ptx));
  }

  /** Returns none where the driver is older than CUDA 12.4 and we have no PTX. */
  private List<String> symbols() {
    if (ptx != null) {
      return PtxEntries.names(ptx);
    }
    int[] count = new int[1];
    if (Driver.cuModuleGetFunctionCount(count, module) != CUDA_SUCCESS || count[0] == 0) {
      return List.of();
    }
    CUfunction[] functions = new CUfunction[count[0]];
    Arrays.setAll(functions, i -> new CUfunction());
    require(Driver.cuModuleEnumerateFunctions(functions, functions.length, module));
    List<String> symbols = new ArrayList<>();
    for (CUfunction function : functions) {
      String[] symbol = {""};
      require(Driver.cuFuncGetName(symbol, function));
      symbols.add(symbol[0]);
    }
    return symbols;
  }

  private static String key(String expression) {
    return expression.replaceAll("^\\s*&|\\s", "");
  }
}
