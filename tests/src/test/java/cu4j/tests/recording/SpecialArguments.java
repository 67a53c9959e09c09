package cu4j.tests.recording;

import static cu4j.tests.recording.Argument.input;
import static cu4j.tests.recording.Argument.output;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUjit_option.CU_JIT_MAX_REGISTERS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import cu4j.tests.recording.Facts.Form;
import cu4j.tests.recording.Facts.Parameter;
import cu4j.tests.recording.Value.Scalar;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.JITOptions;

/** The arguments that the core computes with code of its own, which no rule describes. */
final class SpecialArguments {
  static final String PTX =
      ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry nothing() { ret; }\n";

  private static final Path PTX_FILE = ptxFile();
  private static final int REGISTERS = 47;

  private final Form form;
  private final Map<String, Long> chosen;
  private final Map<String, Argument> made = new HashMap<>();

  SpecialArguments(Form form, Map<String, Long> chosen) {
    this.form = form;
    this.chosen = chosen;
  }

  /** Only the loaders that take JIT options give a log, so every image goes through one. */
  static String reached(Form form) {
    return switch (form.symbol()) {
      case "cuModuleLoad", "cuModuleLoadData", "cuModuleLoadFatBinary" -> "cuModuleLoadDataEx";
      case "cuLibraryLoadFromFile" -> "cuLibraryLoadData";
      case "cuLinkAddFile" -> "cuLinkAddData";
      default -> form.symbol();
    };
  }

  Map<String, Argument> make() {
    for (Parameter parameter : form.parameters()) {
      if (parameter.words().has("callback")
          || parameter.name().equals("blockSizeToDynamicSMemSize")) {
        made.put(parameter.name(), callback(parameter));
      } else if (parameter.javaTypes().contains(Object.class)) {
        made.put(parameter.name(), input(notNull(parameter.name()), new Object()));
      } else if (parameter.words().has("value")) {
        Argument argument = computed(parameter);
        if (argument != null) {
          made.put(parameter.name(), argument);
        }
      }
    }
    return made;
  }

  private Argument computed(Parameter parameter) {
    String name = parameter.name();
    return switch (name) {
      case "image", "fatCubin", "fname" -> image(parameter, "image");
      case "code", "fileName" -> image(parameter, "code");
      case "path" -> image(parameter, "data");
      case "data" ->
          form.symbol().equals("cuLinkAddData") ? linkInput(parameter) : targets(parameter);
      case "numOptions", "options", "optionValues" ->
          jit(parameter, "numOptions", "options", "optionValues");
      case "numJitOptions", "jitOptions", "jitOptionsValues" ->
          jit(parameter, "numJitOptions", "jitOptions", "jitOptionsValues");
      case "libraryOptions", "libraryOptionValues", "numLibraryOptions" -> input(equal(name, 0));
      case "ByteCount" -> input(equal(name, chosen.get(name)));
      case "kernelParams" -> kernelParams();
      case "extra" -> input(equal(name, 0), (Object) null);
      case "src" -> input(call -> assertEquals("// é", call.at(name).text()), "// é");
      case "ptr" -> legacyValue();
      case "osHandle", "handle" -> {
        Scalar handle = Samples.scalar(name, Pointer.class);
        yield input(equal(name, handle.bits()), handle.toJava());
      }
      default -> null;
    };
  }

  private static Consumer<Call> equal(String name, long expected) {
    return call -> assertEquals(expected, call.value(name), name);
  }

  private static Consumer<Call> notNull(String name) {
    return call -> assertNotEquals(0, call.value(name), name);
  }

  /** CallbackTest runs each kind. */
  private static Argument callback(Parameter parameter) {
    Class<?>[] type = {parameter.javaType()};
    Object idle =
        Proxy.newProxyInstance(
            type[0].getClassLoader(), type, (self, method, all) -> method.getName());
    return input(notNull(parameter.name()), idle);
  }

  private static Argument image(Parameter parameter, String arrivesAs) {
    Object java = PTX.getBytes(UTF_8);
    if (List.of("fname", "fileName", "path").contains(parameter.name())) {
      java = PTX_FILE.toString();
    } else if (parameter.javaType() == String.class) {
      java = PTX;
    } else if (parameter.javaType() == Pointer.class) {
      java = Pointer.to((byte[]) java);
    }
    return input(call -> assertEquals(PTX, call.at(arrivesAs).text()), java);
  }

  /** The linker wants the final NUL of text counted. */
  private Argument linkInput(Parameter parameter) {
    made.put("size", input(equal("size", PTX.length() + 1), (long) PTX.length()));
    return image(parameter, "data");
  }

  /** One option, in whichever way the method takes it. RuleTest has the outputs. */
  private static Argument jit(Parameter parameter, String count, String keys, String values) {
    Consumer<Call> check =
        call -> {
          // An error log and its size are added, except to a link's step, which has the link's.
          assertEquals(call.function.equals("cuLinkAddData") ? 1 : 3, call.value(count), count);
          assertEquals(CU_JIT_MAX_REGISTERS, call.at(keys).get(Integer.BYTES));
          assertEquals(REGISTERS, call.at(values).get(Long.BYTES));
        };
    JITOptions options = new JITOptions();
    options.putInt(CU_JIT_MAX_REGISTERS, REGISTERS);
    Map<Class<?>, Object> byType =
        Map.of(
            JITOptions.class,
            options,
            int.class,
            1,
            int[].class,
            new int[] {CU_JIT_MAX_REGISTERS},
            Pointer.class,
            Pointer.to(new long[] {REGISTERS}));
    return input(check, parameter.javaTypes().stream().map(byType::get).toArray());
  }

  private static Argument kernelParams() {
    Scalar number = Samples.scalar("argument 0", int.class);
    Scalar address = Samples.scalar("argument 1", Pointer.class);
    return input(
        call -> {
          number.assertNative(call.at("kernelParams").target(0));
          address.assertNative(call.at("kernelParams").target(1));
        },
        Pointer.to(
            Pointer.to(new int[] {(int) number.bits()}), Pointer.to((Pointer) address.toJava())));
  }

  private Argument legacyValue() {
    Value bytes = new Samples().list("ptr", byte.class, chosen.get("numbytes"));
    return input(call -> bytes.assertNative(call.at("ptr")), Pointer.to((byte[]) bytes.toJava()));
  }

  /** A place for each attribute's value. */
  private Argument targets(Parameter parameter) {
    int count = chosen.get("numAttributes").intValue();
    long[][] values = new long[count][1];
    Pointer[] places = Stream.of(values).map(Pointer::to).toArray(Pointer[]::new);
    long[] sizes = LongStream.generate(() -> Long.BYTES).limit(count).toArray();
    made.put(
        "dataSizes",
        input(call -> assertEquals(Long.BYTES, call.at("dataSizes").get(Long.BYTES)), sizes));
    return output(
        parameter.javaType().isArray() ? places : Pointer.to(places),
        call ->
            IntStream.range(0, count).forEach(i -> call.at("data").target(i).set(Long.BYTES, ~i)),
        () -> IntStream.range(0, count).forEach(i -> assertEquals(~i, values[i][0])));
  }

  private static Path ptxFile() {
    try {
      Path file = Files.writeString(Files.createTempFile("cu4j-recording", ".ptx"), PTX);
      file.toFile().deleteOnExit();
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
