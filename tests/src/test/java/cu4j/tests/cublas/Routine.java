package cu4j.tests.cublas;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;

/**
 * A method that computes, taken apart by its name.
 *
 * @param letters the letters of its precision; none where the types are parameters
 * @param batching empty, "Batched" or "StridedBatched"
 */
record Routine(Method method, String letters, String family, String batching) {
  private static final Pattern NO_ROUTINE =
      Pattern.compile(
          "(?!cublas).*|cublas(Set|Get|Logger|Migrate|Create|Destroy|Init|Shutdown|Alloc|Free).*");
  private static final Pattern TYPED =
      Pattern.compile(
          "(Sc(?=nrm2|asum)|Dz|(?:Cs|Zd)(?=scal|rot)|I[sdcz]|[SDCZ])([a-z0-9]+?)(?:3m)?(|Batched|StridedBatched)(?:Ex)?");
  private static final Pattern UNTYPED =
      Pattern.compile(
          "()(Nrm2|Asum|Iam..|Dotc?|Scal|Axpy|Copy|Swap|Rotm?g?|Gemm)(|Batched|StridedBatched)Ex");

  /** Every one in both classes. A name that this cannot read fails, so none goes untested. */
  static List<Routine> all() {
    return Stream.of(JCublas2.class, JCublas.class)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(method -> Modifier.isPublic(method.getModifiers()))
        .filter(method -> !NO_ROUTINE.matcher(method.getName()).matches())
        .map(Routine::of)
        .sorted(Comparator.comparing(Routine::toString))
        .toList();
  }

  private static Routine of(Method method) {
    String name = method.getName().replaceAll("^cublas|_.*", "");
    Matcher parts = UNTYPED.matcher(name);
    if (!parts.matches()) {
      parts = TYPED.matcher(name);
    }
    if (!parts.matches()) {
      throw new IllegalStateException("no reference for " + method);
    }
    String family = parts.group(2).toLowerCase(Locale.ROOT).replaceFirst("^iam", "am");
    return new Routine(method, parts.group(1), family, parts.group(3));
  }

  /** A routine that takes its types as parameters gets another in each round. */
  Precision precision(int round) {
    if (letters.isEmpty()) {
      boolean onlyReal = family.matches("nrm2|asum|rotm?g|rotm");
      return List.of(Precision.S, Precision.D, Precision.C, Precision.Z)
          .get(round % (onlyReal ? 2 : 4));
    }
    int decisive = letters.matches("Sc|Dz|I.") ? 1 : 0;
    return Precision.valueOf(letters.substring(decisive, decisive + 1).toUpperCase(Locale.ROOT));
  }

  boolean hasRealScalars() {
    return letters.matches("Cs|Zd");
  }

  boolean isLegacy() {
    return method.getDeclaringClass() == JCublas.class;
  }

  boolean takesArray() {
    return Arrays.stream(method.getParameterTypes()).anyMatch(Class::isArray);
  }

  @Override
  public String toString() {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }
}
