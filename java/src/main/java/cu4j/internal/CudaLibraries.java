package cu4j.internal;

import cu4j.internal.LibrarySearch.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds and opens NVIDIA's libraries. Each method opens what it needs, and none throws. */
public final class CudaLibraries {
  private static final Map<CudaLibrary, Outcome> OUTCOMES = new HashMap<>();

  private CudaLibraries() {}

  /** Opens the library once. If that fails, its calls fail with the {@link #problem}. */
  public static void open(CudaLibrary library) {
    outcome(library);
  }

  /** Why the library cannot be used, in one sentence; null when it is open. */
  public static @Nullable String problem(CudaLibrary library) {
    return outcome(library).problem();
  }

  /**
   * The library's file, else the name it was opened by, or "simulator"; null when it is not open.
   */
  public static @Nullable String location(CudaLibrary library) {
    String location = outcome(library).location();
    if (location == null
        || location.equals(LibrarySearch.SIMULATOR)
        || new File(location).isAbsolute()) {
      return location;
    }
    File loaded = new LibraryFiles(library).loaded();
    return loaded == null ? location : loaded.getPath();
  }

  /** Whether the driver is our simulator, from the jar or from a file. */
  public static boolean isSimulator() {
    String location = outcome(CudaLibrary.DRIVER).location();
    return location != null
        && (location.equals(LibrarySearch.SIMULATOR)
            || new File(location).getName().contains("cu4j-simulator"));
  }

  /** The folders that hold {@code cuda_fp16.h} and the toolkit's other headers; maybe none. */
  public static List<Path> includeFolders() {
    String nvrtc = location(CudaLibrary.NVRTC);
    return ToolkitRoots.includeFolders(
        nvrtc != null && new File(nvrtc).isAbsolute() ? LibraryFiles.real(new File(nvrtc)) : null);
  }

  private static Outcome outcome(CudaLibrary library) {
    String nativeProblem = NativeLibrary.problem();
    if (nativeProblem != null) {
      return new Outcome(null, nativeProblem);
    }
    synchronized (OUTCOMES) {
      Outcome outcome = OUTCOMES.get(library);
      if (outcome == null) {
        outcome = search(library);
        OUTCOMES.put(library, outcome);
        String problem = outcome.problem();
        if (problem != null) {
          Core.setMissing(library.id, problem);
        }
      }
      return outcome;
    }
  }

  // This runs in static initialisers, where an exception would make the class unusable for good.
  private static Outcome search(CudaLibrary library) {
    try {
      return new LibrarySearch(library).run();
    } catch (IOException | RuntimeException e) {
      return new Outcome(null, library.title + " could not be opened (" + e + ").");
    }
  }
}
