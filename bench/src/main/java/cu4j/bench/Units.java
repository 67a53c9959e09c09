package cu4j.bench;

import java.math.BigDecimal;
import java.math.MathContext;

/** Figures as people read them. */
final class Units {
  static final long KIB = 1L << 10;
  static final long MIB = 1L << 20;
  static final long GIB = 1L << 30;

  private Units() {}

  static String number(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
  }

  static String time(double nanoseconds) {
    double size = Math.abs(nanoseconds);
    if (size < 1e3) {
      return number(nanoseconds) + " ns";
    }
    return size < 1e6 ? number(nanoseconds / 1e3) + " us" : number(nanoseconds / 1e6) + " ms";
  }

  static String size(long bytes) {
    if (bytes >= MIB) {
      return bytes >= GIB ? bytes / GIB + " GiB" : bytes / MIB + " MiB";
    }
    return bytes >= KIB ? bytes / KIB + " KiB" : bytes + " B";
  }
}
