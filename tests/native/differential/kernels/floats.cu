// The IEEE instructions in every rounding mode, and conversions.

#define ROUNDED(OP, name, rest, R, A, x) \
  OP(name ".rn" rest, R, A, x);          \
  OP(name ".rz" rest, R, A, x);          \
  OP(name ".rm" rest, R, A, x);          \
  OP(name ".rp" rest, R, A, x)
#define TO_INTEGRAL(rest, R, A, x) \
  OP1("cvt.rni" rest, R, A, x);    \
  OP1("cvt.rzi" rest, R, A, x);    \
  OP1("cvt.rmi" rest, R, A, x);    \
  OP1("cvt.rpi" rest, R, A, x)
#define ARITHMETIC(rest, T, x)        \
  ROUNDED(OP2, "add", rest, T, T, x); \
  ROUNDED(OP2, "sub", rest, T, T, x); \
  ROUNDED(OP2, "mul", rest, T, T, x); \
  ROUNDED(OP3, "fma", rest, T, T, x)
#define QUOTIENTS(rest, T, x)         \
  ROUNDED(OP2, "div", rest, T, T, x); \
  ROUNDED(OP1, "rcp", rest, T, T, x); \
  ROUNDED(OP1, "sqrt", rest, T, T, x)

KERNEL(single_arithmetic) { ARITHMETIC(".f32", F, in.f); }
KERNEL(single_quotients) { QUOTIENTS(".f32", F, in.f); }
KERNEL(single_saturating) { ARITHMETIC(".sat.f32", F, in.f); }
KERNEL(single_flushing) {
  ARITHMETIC(".ftz.f32", F, in.f);
  QUOTIENTS(".ftz.f32", F, in.f);
}

// Results just below and above the least normal number.
KERNEL(flushing_at_the_edge) {
  u32 below = i % 8, above = i / 8 % 8, sign = i / 64 % 2;
  float f[3] = {__uint_as_float(0x3f800000 - below | sign << 31), __uint_as_float(0x800000 + above),
                i < 512 ? 0 : __uint_as_float(0x80800000 + i / 128 % 4)};
  float quotient[2] = {f[1], __uint_as_float(0x3f800000 + below | sign << 31)};
  double d[1] = {(sign ? -0x1p-126 : 0x1p-126) * (1 - i % 64 * 0x1p-27)};
  u32 halves[3] = {0x3c00 - below | sign << 15, 0x400 + above, 0};
  ROUNDED(OP2, "mul", ".ftz.f32", F, F, f);
  ROUNDED(OP3, "fma", ".ftz.f32", F, F, f);
  ROUNDED(OP2, "div", ".ftz.f32", F, F, quotient);
  ROUNDED(OP1, "cvt", ".ftz.f32.f64", F, D, d);
  OP2("mul.ftz.f16", H, H, halves);
  OP3("fma.rn.ftz.f16", H, H, halves);
}

KERNEL(double_arithmetic) { ARITHMETIC(".f64", D, in.d); }
KERNEL(double_quotients) { QUOTIENTS(".f64", D, in.d); }

KERNEL(signs_and_extremes) {
  OP2("min.f32", F, F, in.f);
  OP2("max.f32", F, F, in.f);
  OP2("min.NaN.f32", F, F, in.f);
  OP2("max.ftz.NaN.f32", F, F, in.f);
  OP2("min.f64", D, D, in.d);
  OP2("max.f64", D, D, in.d);
  OP1("neg.f32", F, F, in.f);
  OP1("abs.ftz.f32", F, F, in.f);
  OP1("neg.f64", D, D, in.d);
  OP1("abs.f64", D, D, in.d);
  OP2("copysign.f32", F, F, in.f);
  OP2("copysign.f64", D, D, in.d);
  OP3("slct.f32.f32", F, F, in.f);
  OP3("slct.ftz.f32.f32", F, F, in.f);
}

#define COMPARISONS(rest, T, x) \
  OP2("set.eq" rest, W, T, x);  \
  OP2("set.ne" rest, W, T, x);  \
  OP2("set.lt" rest, W, T, x);  \
  OP2("set.le" rest, W, T, x);  \
  OP2("set.gt" rest, W, T, x);  \
  OP2("set.ge" rest, W, T, x);  \
  OP2("set.equ" rest, W, T, x); \
  OP2("set.neu" rest, W, T, x); \
  OP2("set.ltu" rest, W, T, x); \
  OP2("set.leu" rest, W, T, x); \
  OP2("set.gtu" rest, W, T, x); \
  OP2("set.geu" rest, W, T, x); \
  OP2("set.num" rest, W, T, x); \
  OP2("set.nan" rest, W, T, x)

KERNEL(float_comparisons) {
  COMPARISONS(".u32.f32", F, in.f);
  COMPARISONS(".ftz.u32.f32", F, in.f);
  COMPARISONS(".u32.f64", D, in.d);
}

#define CLASS(name)                                                                        \
  PTX(W, "{.reg .pred p; testp." name ".f32 p, %1; selp.u32 %0, 1, 0, p;}", "f"(in.f[0])); \
  PTX(W, "{.reg .pred p; testp." name ".f64 p, %1; selp.u32 %0, 1, 0, p;}", "d"(in.d[0]))

KERNEL(float_classes) {
  CLASS("finite");
  CLASS("infinite");
  CLASS("number");
  CLASS("notanumber");
  CLASS("normal");
  CLASS("subnormal");
}

#define TO_EACH_INTEGER(from, A, x)  \
  TO_INTEGRAL(".s8" from, W, A, x);  \
  TO_INTEGRAL(".u8" from, W, A, x);  \
  TO_INTEGRAL(".s16" from, H, A, x); \
  TO_INTEGRAL(".u16" from, H, A, x); \
  TO_INTEGRAL(".s32" from, W, A, x); \
  TO_INTEGRAL(".u32" from, W, A, x); \
  TO_INTEGRAL(".s64" from, Q, A, x); \
  TO_INTEGRAL(".u64" from, Q, A, x)

KERNEL(single_to_integer) {
  TO_EACH_INTEGER(".f32", F, in.f);
  TO_INTEGRAL(".ftz.s32.f32", W, F, in.f);
}
KERNEL(double_to_integer) { TO_EACH_INTEGER(".f64", D, in.d); }
KERNEL(half_to_integer) { TO_EACH_INTEGER(".f16", H, in.halves); }

#define FROM_EACH_INTEGER(to, R)              \
  ROUNDED(OP1, "cvt", to ".s16", R, H, in.w); \
  ROUNDED(OP1, "cvt", to ".s32", R, W, in.w); \
  ROUNDED(OP1, "cvt", to ".u32", R, W, in.w); \
  ROUNDED(OP1, "cvt", to ".s64", R, Q, in.q); \
  ROUNDED(OP1, "cvt", to ".u64", R, Q, in.q)

KERNEL(integer_to_float) {
  FROM_EACH_INTEGER(".f16", H);
  FROM_EACH_INTEGER(".f32", F);
  FROM_EACH_INTEGER(".f64", D);
}

KERNEL(float_to_float) {
  ROUNDED(OP1, "cvt", ".f32.f64", F, D, in.d);
  ROUNDED(OP1, "cvt", ".ftz.f32.f64", F, D, in.d);
  ROUNDED(OP1, "cvt", ".f16.f32", H, F, in.f);
  TO_INTEGRAL(".f32.f32", F, F, in.f);
  TO_INTEGRAL(".f64.f64", D, D, in.d);
  TO_INTEGRAL(".f16.f16", H, H, in.halves);
  OP1("cvt.f64.f32", D, F, in.f);
  OP1("cvt.ftz.f64.f32", D, F, in.f);
  OP1("cvt.f32.f16", F, H, in.halves);
  OP1("cvt.sat.f32.f32", F, F, in.f);
  OP1("cvt.rn.bf16.f32", H, F, in.f);
  OP1("cvt.rz.bf16.f32", H, F, in.f);
  OP1("cvt.rn.relu.f16.f32", H, F, in.f);
  OP1("cvt.rn.satfinite.f16.f32", H, F, in.f);
  OP2("cvt.rn.f16x2.f32", W, F, in.f);
  OP2("cvt.rz.relu.bf16x2.f32", W, F, in.f);
  if (in.d[0] != in.d[0] || in.f[0] != in.f[0]) return;  // PTX leaves the payload open
  ROUNDED(OP1, "cvt", ".f16.f64", H, D, in.d);
  OP1("cvt.rna.tf32.f32", W, F, in.f);
}

KERNEL(half_instructions) {
  OP2("add.f16", H, H, in.halves);
  OP2("sub.rn.f16", H, H, in.halves);
  OP2("mul.rn.f16", H, H, in.halves);
  OP3("fma.rn.f16", H, H, in.halves);
  OP2("add.sat.f16x2", W, W, in.halves);
  OP2("sub.ftz.f16x2", W, W, in.halves);
  OP2("mul.ftz.sat.f16x2", W, W, in.halves);
  OP3("fma.rn.f16x2", W, W, in.halves);
  OP3("fma.rn.relu.f16x2", W, W, in.halves);
  OP2("min.f16x2", W, W, in.halves);
  OP2("max.NaN.f16x2", W, W, in.halves);
  OP1("neg.f16x2", W, W, in.halves);
  OP1("abs.f16", H, H, in.halves);
  OP2("set.ltu.f16x2.f16x2", W, W, in.halves);
  OP2("set.ge.u32.f16x2", W, W, in.halves);
  OP2("set.eq.ftz.f16.f16", H, H, in.halves);
  PTX(W,
      "{.reg .pred p, q; setp.gt.f16x2 p|q, %1, %2; selp.u32 %0, 1, 2, p; @q add.u32 %0, %0, 4;}",
      "r"(in.halves[0]), "r"(in.halves[1]));
}

KERNEL(bfloat_instructions) {
  OP3("fma.rn.bf16", H, H, in.bfloats);
  OP3("fma.rn.bf16x2", W, W, in.bfloats);
  OP3("fma.rn.relu.bf16x2", W, W, in.bfloats);
  OP2("min.bf16x2", W, W, in.bfloats);
  OP2("max.NaN.bf16", H, H, in.bfloats);
  OP1("neg.bf16x2", W, W, in.bfloats);
  OP1("abs.bf16x2", W, W, in.bfloats);
}
