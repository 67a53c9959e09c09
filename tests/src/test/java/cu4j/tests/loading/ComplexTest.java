package cu4j.tests.loading;

import static org.assertj.core.api.Assertions.assertThat;

import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import org.junit.jupiter.api.Test;

class ComplexTest {
  @Test
  void singlePrecision() {
    cuComplex a = cuComplex.cuCmplx(3, 4);
    cuComplex b = cuComplex.cuCmplx(1, -2);
    assertThat(cuComplex.cuCadd(a, b)).hasToString("(4.0,2.0)");
    assertThat(cuComplex.cuCmul(a, b)).hasToString("(11.0,-2.0)");
    assertThat(cuComplex.cuCdiv(a, b)).hasToString("(-1.0,2.0)");
    assertThat(cuComplex.cuCreal(cuComplex.cuConj(a))).isEqualTo(3);
    assertThat(cuComplex.cuCimag(cuComplex.cuConj(a))).isEqualTo(-4);
    cuComplex huge = cuComplex.cuCmplx(0x3p100f, 0x4p100f);
    assertThat(cuComplex.cuCabs(huge)).isEqualTo(0x5p100f);
    assertThat(cuComplex.cuCdiv(huge, huge)).hasToString("(1.0,0.0)");
  }

  @Test
  void doublePrecision() {
    cuDoubleComplex a = cuDoubleComplex.cuCmplx(3, 4);
    cuDoubleComplex b = cuDoubleComplex.cuCmplx(1, -2);
    assertThat(cuDoubleComplex.cuCadd(a, b)).hasToString("(4.0,2.0)");
    assertThat(cuDoubleComplex.cuCmul(a, b)).hasToString("(11.0,-2.0)");
    assertThat(cuDoubleComplex.cuCdiv(a, b)).hasToString("(-1.0,2.0)");
    assertThat(cuDoubleComplex.cuCreal(cuDoubleComplex.cuConj(a))).isEqualTo(3);
    assertThat(cuDoubleComplex.cuCimag(cuDoubleComplex.cuConj(a))).isEqualTo(-4);
    cuDoubleComplex huge = cuDoubleComplex.cuCmplx(0x3p900, 0x4p900);
    assertThat(cuDoubleComplex.cuCabs(huge)).isEqualTo(0x5p900);
    assertThat(cuDoubleComplex.cuCdiv(huge, huge)).hasToString("(1.0,0.0)");
  }
}
