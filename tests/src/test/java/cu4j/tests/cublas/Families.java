package cu4j.tests.cublas;

import java.util.function.Consumer;

/** Finds the CPU reference of a family of routines. */
final class Families {
  private Families() {}

  static Consumer<Problem> of(String family) {
    return switch (family) {
      case "nrm2" -> Level1::norm;
      case "asum" -> Level1::sum;
      case "amax", "amin" -> Level1::extreme;
      case "dot", "dotu", "dotc" -> Level1::dot;
      case "scal" -> Level1::scale;
      case "axpy" -> Level1::addScaled;
      case "copy", "swap" -> Level1::move;
      case "rot" -> Level1::rotate;
      case "rotg" -> Level1::findRotation;
      case "rotm" -> Level1::rotateModified;
      case "rotmg" -> Level1::findModifiedRotation;
      case "gemv" -> Level2::general;
      case "gbmv" -> Level2::band;
      case "symv", "hemv", "sbmv", "hbmv", "spmv", "hpmv" -> Level2::symmetric;
      case "trmv", "tbmv", "tpmv", "trsv", "tbsv", "tpsv" -> Level2::triangular;
      case "ger", "geru", "gerc" -> Level2::generalUpdate;
      case "syr", "her", "spr", "hpr" -> Level2::rankOneUpdate;
      case "syr2", "her2", "spr2", "hpr2" -> Level2::rankTwoUpdate;
      case "gemm" -> Level3::general;
      case "symm", "hemm" -> Level3::symmetric;
      case "syrk", "herk", "syr2k", "her2k", "syrkx", "herkx" -> Level3::update;
      case "trmm", "trsm" -> Level3::triangular;
      case "geam" -> Extensions::add;
      case "dgmm" -> Extensions::diagonal;
      case "tpttr", "trttp" -> Extensions::repack;
      case "getrf", "getri", "getrs" -> Extensions::lowerUpper;
      case "matinv" -> Extensions::invert;
      case "geqrf" -> Extensions::householder;
      case "gels" -> Extensions::leastSquares;
      default -> throw new IllegalStateException("no reference for the family " + family);
    };
  }
}
