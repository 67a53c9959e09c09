// CUDA's math library. A bound is the function's documented error, in ulps or else absolute.

// A value from -8 to 8, and one from 0 to 1.
#define MODERATE ((int)(in.w[0] * 2654435761U + i) * 0x1p-28)
#define FRACTION ((in.w[1] * 2246822519U + i) * 0x1p-32)

template <typename Real>
__device__ void exact_functions(Results &out, Real x, Real y, int n) {
  out.put(floor(x));
  out.put(ceil(x));
  out.put(trunc(x));
  out.put(rint(x));
  out.put(round(x));
  out.put(fmod(x, y));
  out.put(remainder(x, y));
  out.put(fdim(x, y));
  out.put(nextafter(x, y));
  out.put(ldexp(x, n % 300 - 150));
  out.put(logb(x));
  out.put(ilogb(x));
  out.put(llrint(x));
  int exponent;
  out.put(frexp(x, &exponent));
  out.put(exponent);
  Real whole;
  out.put(modf(x, &whole));
  out.put(whole);
}

KERNEL(single_exact_functions) { exact_functions(out, in.f[0], in.f[1], i); }
KERNEL(double_exact_functions) { exact_functions(out, in.d[0], in.d[1], i); }

KERNEL(single_exponentials) {
  float x = i % 2 ? in.f[0] : MODERATE;
  out.near(expf(x), 2);
  out.near(exp2f(x), 2);
  out.near(exp10f(x), 2);
  out.near(expm1f(x), 1);
  out.near(logf(x), 1);
  out.near(log2f(x), 1);
  out.near(log10f(x), 2);
  out.near(log1pf(x), 1);
  out.near(powf(x, in.f[1]), 4);
  out.near(cbrtf(x), 1);
  out.near(rsqrtf(x), 2);
  out.near(hypotf(x, in.f[1]), 3);
}

KERNEL(single_trigonometry) {
  float x = i % 2 ? in.f[0] : MODERATE;
  out.near(sinf(x), 2);
  out.near(cosf(x), 2);
  out.near(tanf(x), 4);
  out.near(sinpif(x), 1);
  out.near(asinf(x / 8), 2);
  out.near(acosf(x / 8), 2);
  out.near(atanf(x), 2);
  out.near(atan2f(x, in.f[1]), 3);
  out.near(sinhf(x), 3);
  out.near(coshf(x), 2);
  out.near(tanhf(x), 2);
  out.near(asinhf(x), 3);
  out.near(acoshf(x), 4);
  out.near(atanhf(x / 8), 3);
}

KERNEL(single_special_functions) {
  float x = i % 2 ? in.f[0] : MODERATE;
  out.near(erff(x), 2);
  out.near(erfcf(x), 4);
  out.near(erfinvf(FRACTION), 2);
  out.near(normcdff(x), 5);
  out.near(tgammaf(x), 5);
  out.near(lgammaf(fabsf(x)), 6);
  out.near(j0f(MODERATE), 9, 2.2e-6);
}

KERNEL(double_exponentials) {
  double x = i % 2 ? in.d[0] : MODERATE;
  out.near(exp(x), 1);
  out.near(exp2(x), 1);
  out.near(exp10(x), 1);
  out.near(expm1(x), 1);
  out.near(log(x), 1);
  out.near(log2(x), 1);
  out.near(log10(x), 1);
  out.near(log1p(x), 1);
  out.near(pow(x, in.d[1]), 2);
  out.near(cbrt(x), 1);
  out.near(rsqrt(x), 1);
  out.near(hypot(x, in.d[1]), 2);
}

KERNEL(double_trigonometry) {
  double x = i % 2 ? in.d[0] : MODERATE;
  out.near(sin(x), 2);
  out.near(cos(x), 2);
  out.near(tan(x), 2);
  out.near(cospi(x), 2);
  out.near(asin(x / 8), 2);
  out.near(acos(x / 8), 2);
  out.near(atan2(x, in.d[1]), 2);
  out.near(sinh(x), 2);
  out.near(tanh(x), 1);
  out.near(asinh(x), 3);
}

KERNEL(double_special_functions) {
  double x = i % 2 ? in.d[0] : MODERATE;
  out.near(erf(x), 2);
  out.near(erfc(x), 5);
  out.near(normcdfinv(FRACTION), 8);
  out.near(tgamma(x), 10);
  out.near(lgamma(fabs(x)), 4);
}

#define APPROXIMATE(name, x, ulps, absolute)               \
  {                                                        \
    float result;                                          \
    asm(name " %0, %1;" : "=f"(result) : "f"((float)(x))); \
    out.near(result, ulps, absolute);                      \
  }

KERNEL(approximate_instructions) {
  float x = i % 2 ? in.f[0] : MODERATE;
  APPROXIMATE("rcp.approx.f32", x, 1, 0);
  APPROXIMATE("rcp.approx.ftz.f32", x, 1, 0);
  APPROXIMATE("sqrt.approx.f32", x, 2, 0);
  APPROXIMATE("rsqrt.approx.ftz.f32", x, 2, 0);
  APPROXIMATE("ex2.approx.f32", x, 2, 0);
  APPROXIMATE("ex2.approx.ftz.f32", x, 2, 0);
  APPROXIMATE("lg2.approx.f32", x, 2, 0x1p-22);
  APPROXIMATE("tanh.approx.f32", x, 0x1p13, 0);
  APPROXIMATE("sin.approx.f32", MODERATE * 0.39, 0, 6.8e-7);
  APPROXIMATE("cos.approx.ftz.f32", MODERATE * 0.39, 0, 6.8e-7);
  out.near(__fdividef(MODERATE, in.f[1]), 2);
}
