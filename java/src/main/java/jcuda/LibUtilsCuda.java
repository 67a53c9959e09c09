package jcuda;

/** The entry point through which JCuda's other jars, such as JCufft, load their JNI libraries. */
public final class LibUtilsCuda {
  private LibUtilsCuda() {}

  /** The same as {@link LibUtils#loadLibrary}. */
  public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
    LibUtils.loadLibrary(libraryName, dependentLibraryNames);
  }
}
