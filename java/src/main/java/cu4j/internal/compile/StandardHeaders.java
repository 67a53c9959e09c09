package cu4j.internal.compile;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stand-ins for the C headers that kernels written for nvcc include. NVRTC has their functions
 * built in, but no such files, and cannot read the host's.
 */
final class StandardHeaders {
  private static final String STDINT =
      """
      typedef signed char int8_t;
      typedef short int16_t;
      typedef int int32_t;
      typedef unsigned char uint8_t;
      typedef unsigned short uint16_t;
      typedef unsigned int uint32_t;
      typedef long long int64_t;
      typedef unsigned long long uint64_t;
      typedef ptrdiff_t intptr_t;
      typedef size_t uintptr_t;
      """
          + defines(
              """
              INT8_MIN (-128), INT8_MAX 127, UINT8_MAX 255
              INT16_MIN (-32768), INT16_MAX 32767, UINT16_MAX 65535
              INT32_MIN (-2147483647 - 1), INT32_MAX 2147483647, UINT32_MAX 4294967295U
              INT64_MIN (-9223372036854775807LL - 1), INT64_MAX 9223372036854775807LL
              UINT64_MAX (~0ULL), SIZE_MAX (~(size_t)0)
              """);

  private static final String LIMITS =
      defines(
          """
          CHAR_BIT 8, SCHAR_MIN (-128), SCHAR_MAX 127, UCHAR_MAX 255
          SHRT_MIN (-32768), SHRT_MAX 32767, USHRT_MAX 65535
          INT_MIN (-2147483647 - 1), INT_MAX 2147483647, UINT_MAX 4294967295U
          LONG_MAX ((long)(~0UL >> 1)), LONG_MIN (-LONG_MAX - 1), ULONG_MAX (~0UL)
          LLONG_MIN (-9223372036854775807LL - 1), LLONG_MAX 9223372036854775807LL
          ULLONG_MAX (~0ULL)
          """);

  private static final String FLOAT =
      defines(
          "FLT_MAX %sf, FLT_MIN %sf, FLT_EPSILON %sf, DBL_MAX %s, DBL_MIN %s, DBL_EPSILON %s"
              .formatted(
                  Float.MAX_VALUE,
                  Float.MIN_NORMAL,
                  Math.ulp(1f),
                  Double.MAX_VALUE,
                  Double.MIN_NORMAL,
                  Math.ulp(1d)));

  private static final String MATH =
      defines(
          """
          M_E 2.71828182845904523536, M_LOG2E 1.44269504088896340736
          M_LOG10E 0.43429448190325182765, M_LN2 0.69314718055994530942
          M_LN10 2.30258509299404568402, M_PI 3.14159265358979323846
          M_PI_2 (M_PI / 2), M_PI_4 (M_PI / 4)
          M_1_PI 0.31830988618379067154, M_2_PI (2 * M_1_PI)
          M_SQRT2 1.41421356237309504880, M_SQRT1_2 (M_SQRT2 / 2)
          INFINITY __int_as_float(0x7f800000), NAN __int_as_float(0x7fc00000)
          HUGE_VALF INFINITY, HUGE_VAL ((double)INFINITY)
          """);

  private static final Map<String, String> BY_STEM =
      Map.of(
          "stdint", STDINT, "limits", LIMITS, "float", FLOAT, "math", MATH, "stdio", "", "stdlib",
          "", "stddef", "", "string", "", "assert", "", "stdbool", "");

  private StandardHeaders() {}

  /** Returns the stand-in for a name such as {@code math.h} or {@code cmath}, if there is one. */
  static @Nullable String find(String name) {
    if (name.equals("cuda.h")) {
      // Kernels include the driver's header out of habit, and it needs the host's.
      return find("stdint.h");
    }
    String stem;
    if (name.endsWith(".h")) {
      stem = name.substring(0, name.length() - 2);
    } else {
      stem = name.startsWith("c") ? name.substring(1) : "";
    }
    String body = BY_STEM.get(stem);
    if (body == null) {
      return null;
    }
    return "#ifndef CU4J_" + stem + "_H\n#define CU4J_" + stem + "_H\n" + body + "#endif\n";
  }

  private static String defines(String definitions) {
    StringBuilder text = new StringBuilder();
    for (String definition : definitions.strip().split(", |\n", -1)) {
      text.append("#ifndef ").append(definition, 0, definition.indexOf(' '));
      text.append("\n#define ").append(definition).append("\n#endif\n");
    }
    return text.toString();
  }
}
