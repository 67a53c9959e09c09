package cu4j.internal.compile;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a caller says about one compilation.
 *
 * @param source what to compile
 * @param options the compiler's options
 * @param nameExpressions C++ names to instantiate and find the symbols of, such as {@code sum<int>}
 * @param nvccLocation where the nvcc is that must do the work: the program, its folder, or empty to
 *     look for it. Null leaves the choice of compiler to the service.
 * @param rebuild whether to compile even if the cache has the result
 */
public record CompileRequest(
    SourceText source,
    List<Option> options,
    List<String> nameExpressions,
    @Nullable String nvccLocation,
    boolean rebuild) {
  public CompileRequest {
    options = List.copyOf(options);
    nameExpressions = List.copyOf(nameExpressions);
  }

  public static CompileRequest of(SourceText source) {
    return new CompileRequest(source, List.of(), List.of(), null, false);
  }

  /** Adds options as they are written for nvcc. */
  public CompileRequest withOptions(List<String> words) {
    return plus(Option.parse(words));
  }

  public CompileRequest plus(List<Option> more) {
    List<Option> all = Stream.concat(options.stream(), more.stream()).toList();
    return new CompileRequest(source, all, nameExpressions, nvccLocation, rebuild);
  }

  public CompileRequest withNameExpressions(List<String> expressions) {
    return new CompileRequest(source, options, expressions, nvccLocation, rebuild);
  }

  public CompileRequest withNvcc(@Nullable String location) {
    return new CompileRequest(source, options, nameExpressions, location, rebuild);
  }

  public CompileRequest withRebuild(boolean always) {
    return new CompileRequest(source, options, nameExpressions, nvccLocation, always);
  }

  /** Names the architecture as in {@code sm_90a}, keeping a suffix that the options ask for. */
  String architecture(Target target) {
    Pattern specific = Pattern.compile("(?:sm|compute)_(" + target.capability() + "[af])\\b");
    for (Option option : options) {
      Matcher matcher = specific.matcher(option.toString());
      if (option.choosesArchitecture() && matcher.find()) {
        return matcher.group(1);
      }
    }
    return Integer.toString(target.capability());
  }
}
