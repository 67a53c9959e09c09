package cu4j.internal;

import java.io.File;
import java.net.URL;
import org.jspecify.annotations.Nullable;

/** Loads our JNI library, once for each class loader. */
public final class NativeLibrary {
  private static final String NAME = "cu4j";
  private static final String PROPERTY = "cu4j.library";

  private static boolean tried;
  private static @Nullable String problem;

  private NativeLibrary() {}

  /** Whether the library is loaded, after trying on the first call. Never throws. */
  public static boolean load() {
    return problem() == null;
  }

  /** Why the library could not be loaded, in one sentence; null when it is loaded. */
  public static synchronized @Nullable String problem() {
    if (!tried) {
      tried = true;
      try {
        problem = loadFirstFound();
      } catch (IllegalCallerException e) {
        Module module = NativeLibrary.class.getModule();
        problem =
            "This JVM denies native access to cu4j: start it with --enable-native-access="
                + (module.isNamed() ? module.getName() : "ALL-UNNAMED")
                + ".";
      } catch (RuntimeException | LinkageError e) {
        problem = "cu4j's native library failed to start (" + e + ").";
      }
    }
    return problem;
  }

  /** The jar's copy of one of our libraries for this platform, or null. */
  public static @Nullable URL resource(String name) {
    return NativeLibrary.class.getResource(resourceName(name));
  }

  /** Such as {@code libcu4j.so}. */
  public static String fileName(String name) {
    return Platform.isWindows() ? name + ".dll" : "lib" + name + ".so";
  }

  static String resourceName(String name) {
    return "/cu4j/natives/" + Platform.name() + "/" + fileName(name);
  }

  private static @Nullable String loadFirstFound() {
    if (Platform.isMac()) {
      return "CUDA does not run on macOS, for which NVIDIA makes no driver: use Linux or Windows.";
    }
    String chosen = System.getProperty(PROPERTY, "");
    if (!chosen.isEmpty()) {
      return loadChosen(chosen);
    }
    URL resource = resource(NAME);
    return resource == null ? loadInstalled() : loadPrivateCopy(resource);
  }

  private static @Nullable String loadChosen(String chosen) {
    File named = new File(chosen).getAbsoluteFile();
    File file = named.isDirectory() ? new File(named, fileName(NAME)) : named;
    if (!file.isFile()) {
      return "-D" + PROPERTY + " names " + file + ", which does not exist.";
    }
    try {
      System.load(file.getPath());
      return null;
    } catch (UnsatisfiedLinkError e) {
      // The JVM lets only one class loader have a file.
      if (String.valueOf(e.getMessage()).contains("another classloader")) {
        return PrivateFolder.tryEach(
            folder -> System.load(folder.copy(file.toURI().toURL(), fileName(NAME))));
      }
      return "-D" + PROPERTY + " names " + file + ", which does not load (" + e.getMessage() + ").";
    }
  }

  private static @Nullable String loadPrivateCopy(URL resource) {
    String failures =
        PrivateFolder.tryEach(folder -> System.load(folder.copy(resource, fileName(NAME))));
    return failures == null
        ? null
        : "cu4j's native library loads from no temporary folder, so point -Djava.io.tmpdir at one"
            + " that is writable and not noexec, or -D"
            + PROPERTY
            + " at a copy of the library; tried "
            + failures
            + ".";
  }

  private static @Nullable String loadInstalled() {
    try {
      System.loadLibrary(NAME);
      return null;
    } catch (UnsatisfiedLinkError e) {
      return "cu4j has no native library for "
          + Platform.name()
          + ": the jar lacks "
          + resourceName(NAME)
          + ", -D"
          + PROPERTY
          + " is not set, and the library path gave \""
          + e.getMessage()
          + "\".";
    }
  }
}
