package cu4j.tests.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** For the few tests whose child processes cannot start with ASan's runtime preloaded. */
public final class Sanitizer {
  private Sanitizer() {}

  public static void assumeAbsent(String what) {
    assumeTrue(System.getenv("ASAN_OPTIONS") == null, what + " cannot run under ASan");
  }
}
