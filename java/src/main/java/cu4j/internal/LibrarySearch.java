package cu4j.internal;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One search for one of NVIDIA's libraries, which opens the first copy that works. */
final class LibrarySearch {
  /** Exactly one of the two is null. */
  record Outcome(@Nullable String location, @Nullable String problem) {}

  static final String SIMULATOR = "simulator";
  private static final String SIMULATOR_LIBRARY = "cu4j-simulator";
  private static final String DEVICES_PROPERTY = "cu4j.simulator.devices";

  private final CudaLibrary library;
  private final LibraryFiles files;
  private final List<String> tried = new ArrayList<>();
  private final Set<File> triedFiles = new HashSet<>();
  private @Nullable String location;

  LibrarySearch(CudaLibrary library) {
    this.library = library;
    this.files = new LibraryFiles(library);
  }

  Outcome run() throws IOException {
    String chosen = System.getProperty(library.property, "");
    if (library == CudaLibrary.DRIVER && chosen.equals(SIMULATOR)) {
      String problem = openSimulator();
      return new Outcome(problem == null ? SIMULATOR : null, problem);
    }
    boolean found = chosen.isEmpty() ? openAnywhere() : openChosen(chosen);
    return new Outcome(location, found ? null : problem(chosen));
  }

  // A choice that fails is an error: quietly using another copy would hide it.
  private boolean openChosen(String chosen) {
    File file = new File(chosen).getAbsoluteFile();
    if (file.isDirectory()) {
      return openUnder(List.of(file));
    }
    boolean isBareName = new File(chosen).getParent() == null && !file.exists();
    return isBareName ? openByName(chosen) : openFile(file);
  }

  private boolean openAnywhere() {
    // A toolkit holds only a stub of the driver, so the driver is never looked for there.
    if (library == CudaLibrary.DRIVER) {
      return openByNames() || openUnder(ToolkitRoots.usualForDriver());
    }
    File loaded = files.loaded();
    if (loaded != null && openFile(loaded)) {
      return true;
    }
    for (String variable : ToolkitRoots.VARIABLES) {
      List<File> roots = ToolkitRoots.namedBy(variable);
      if (roots.isEmpty()) {
        tried.add(variable + " (not set)");
      } else if (openUnder(roots)) {
        return true;
      }
    }
    return openUnder(ToolkitRoots.onLoaderPath())
        || openByNames()
        || openUnder(ToolkitRoots.usual());
  }

  private boolean openUnder(List<File> roots) {
    for (File root : roots) {
      List<File> copies = files.under(root);
      if (copies.isEmpty()) {
        tried.add(root.getPath());
      }
      for (File copy : copies) {
        if (openFile(copy)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean openFile(File file) {
    if (!triedFiles.add(LibraryFiles.real(file))) {
      return false;
    }
    if (!file.exists()) {
      tried.add(file + " (no such file)");
      return false;
    }
    preloadCompanions(file);
    return open(file.getPath());
  }

  private boolean openByNames() {
    for (String name : files.loaderNames()) {
      if (openByName(name)) {
        return true;
      }
    }
    return false;
  }

  private boolean openByName(String name) {
    if (!open(name)) {
      return false;
    }
    // Where the driver lies is only of interest later, and finding out takes time.
    File file = library == CudaLibrary.DRIVER ? null : files.loaded();
    if (file != null) {
      location = file.getPath();
      preloadCompanions(file);
    }
    return true;
  }

  private void preloadCompanions(File file) {
    for (File companion : files.companionsOf(file)) {
      String reason = Core.preload(companion.getPath());
      if (reason != null) {
        tried.add(companion + " (" + reason + ")");
      }
    }
  }

  private boolean open(String path) {
    String reason = Core.openLibrary(library.id, path);
    if (reason == null) {
      location = path;
    } else {
      tried.add(path + " (" + reason.replace(path + ": ", "") + ")");
    }
    return reason == null;
  }

  private String problem(String chosen) {
    String places = "; tried " + String.join(", ", tried) + ".";
    String flag = "-D" + library.property;
    if (!chosen.isEmpty()) {
      return library.title + " does not load from " + flag + "=" + chosen + places;
    }
    if (library == CudaLibrary.DRIVER) {
      return "No usable NVIDIA driver was found: install one for CUDA 12.0 or later (in a"
          + " container, pass --gpus all), or run without a GPU through "
          + flag
          + "=simulator"
          + places;
    }
    return library.title
        + " was not found: install the CUDA Toolkit, pip's "
        + (library == CudaLibrary.NVRTC
            ? "nvidia-cuda-nvrtc or conda's cuda-nvrtc"
            : "nvidia-cublas or conda's libcublas")
        + ", or name its file or folder with "
        + flag
        + places;
  }

  private @Nullable String openSimulator() throws IOException {
    String devices = System.getProperty(DEVICES_PROPERTY);
    if (devices != null && !devices.matches("\\d{1,4}")) {
      return "-D" + DEVICES_PROPERTY + " must be a number of devices, not \"" + devices + "\".";
    }
    PackedLibrary simulator = PackedLibrary.read(SIMULATOR_LIBRARY);
    if (simulator == null) {
      return "This build of cu4j has no simulator: it lacks "
          + PackedLibrary.entryName(SIMULATOR_LIBRARY)
          + ".";
    }
    String failures =
        PrivateFolder.tryEach(
            folder -> {
              String reason = Core.openLibrary(library.id, simulator.writeTo(folder));
              if (reason != null) {
                throw new UnsatisfiedLinkError(reason);
              }
            });
    if (failures != null) {
      return "The simulator loads from no temporary folder; tried " + failures + ".";
    }
    if (devices != null) {
      Core.configureSimulator(Integer.parseInt(devices));
    }
    return null;
  }
}
