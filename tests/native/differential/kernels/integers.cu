// Integer and bit instructions, one at a time.

#define EACH_INTEGER(OP, name) \
  OP(name ".s16", H, H, in.w); \
  OP(name ".u16", H, H, in.w); \
  OP(name ".s32", W, W, in.w); \
  OP(name ".u32", W, W, in.w); \
  OP(name ".s64", Q, Q, in.q); \
  OP(name ".u64", Q, Q, in.q)

KERNEL(add_and_subtract) {
  EACH_INTEGER(OP2, "add");
  EACH_INTEGER(OP2, "sub");
  OP2("add.sat.s32", W, W, in.w);
  OP2("sub.sat.s32", W, W, in.w);
}

KERNEL(multiply) {
  EACH_INTEGER(OP2, "mul.lo");
  EACH_INTEGER(OP2, "mul.hi");
  OP2("mul.wide.s16", W, H, in.w);
  OP2("mul.wide.u16", W, H, in.w);
  OP2("mul.wide.s32", Q, W, in.w);
  OP2("mul.wide.u32", Q, W, in.w);
  OP2("mul24.lo.s32", W, W, in.w);
  OP2("mul24.hi.s32", W, W, in.w);
  OP2("mul24.lo.u32", W, W, in.w);
  OP2("mul24.hi.u32", W, W, in.w);
}

KERNEL(multiply_and_add) {
  EACH_INTEGER(OP3, "mad.lo");
  EACH_INTEGER(OP3, "mad.hi");
  OP3("mad.wide.s16", W, H, in.w);
  OP3("mad.wide.s32", Q, W, in.w);
  OP3("mad.wide.u32", Q, W, in.w);
  OP3("mad.hi.sat.s32", W, W, in.w);
  OP3("mad24.lo.s32", W, W, in.w);
  OP3("mad24.hi.u32", W, W, in.w);
  OP3("dp4a.s32.s32", W, W, in.w);
  OP3("dp4a.u32.s32", W, W, in.w);
  OP3("dp4a.u32.u32", W, W, in.w);
  OP3("dp2a.lo.s32.u32", W, W, in.w);
  OP3("dp2a.hi.u32.s32", W, W, in.w);
}

KERNEL(divide) {
  if ((u16)in.w[1] == 0 || in.q[1] == 0) return;
  EACH_INTEGER(OP2, "div");
  EACH_INTEGER(OP2, "rem");
  out.put((int)in.w[0] / 7);
  out.put(in.q[0] % 1000000007);
}

KERNEL(extremes_and_distances) {
  EACH_INTEGER(OP2, "min");
  EACH_INTEGER(OP2, "max");
  EACH_INTEGER(OP3, "sad");
  OP1("abs.s16", H, H, in.w);
  OP1("abs.s32", W, W, in.w);
  OP1("abs.s64", Q, Q, in.q);
  OP1("neg.s16", H, H, in.w);
  OP1("neg.s64", Q, Q, in.q);
  out.put(__hadd((int)in.w[0], (int)in.w[1]));
  out.put(__urhadd(in.w[0], in.w[1]));
}

#define CHAIN(T, x, text) PTX(T, text, OPERAND(T, (x)[0]), OPERAND(T, (x)[1]), OPERAND(T, (x)[2]))

KERNEL(carry_chains) {
  CHAIN(W, in.w, "{.reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %3, %1; addc.u32 %0, t, 0;}");
  CHAIN(W, in.w, "{.reg .u32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %3, %1; subc.u32 %0, t, 0;}");
  CHAIN(Q, in.q, "{.reg .u64 t; add.cc.u64 t, %1, %2; addc.cc.u64 t, %3, %1; addc.u64 %0, t, 0;}");
  CHAIN(Q, in.q, "{.reg .u64 t; sub.cc.u64 t, %1, %2; subc.u64 %0, %3, t;}");
  CHAIN(W, in.w,
        "{.reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.cc.u32 t, %1, %2, t;"
        "madc.lo.u32 %0, t, %1, %2;}");
}

#define SHIFT(name, T, x, count) PTX(T, name " %0, %1, %2;", OPERAND(T, (x)[0]), OPERAND(W, count))

KERNEL(shifts) {
  for (int pass = 0; pass < 2; pass++) {
    u32 count = pass ? i % 70 : in.w[1];
    SHIFT("shl.b16", H, in.w, count);
    SHIFT("shl.b32", W, in.w, count);
    SHIFT("shl.b64", Q, in.q, count);
    SHIFT("shr.u16", H, in.w, count);
    SHIFT("shr.s16", H, in.w, count);
    SHIFT("shr.u32", W, in.w, count);
    SHIFT("shr.s32", W, in.w, count);
    SHIFT("shr.u64", Q, in.q, count);
    SHIFT("shr.s64", Q, in.q, count);
    out.put(__funnelshift_l(in.w[0], in.w[2], count));
    out.put(__funnelshift_lc(in.w[0], in.w[2], count));
    out.put(__funnelshift_r(in.w[0], in.w[2], count));
    out.put(__funnelshift_rc(in.w[0], in.w[2], count));
  }
}

KERNEL(logic) {
  OP2("and.b16", H, H, in.w);
  OP2("or.b32", W, W, in.w);
  OP2("xor.b64", Q, Q, in.q);
  OP1("not.b64", Q, Q, in.q);
  OP1("cnot.b16", H, H, in.w);
  OP1("cnot.b32", W, W, in.w);
  CHAIN(W, in.w, "lop3.b32 %0, %1, %2, %3, 0xe8;");
  CHAIN(W, in.w, "lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) ^ 0xaa;");
  CHAIN(W, in.w, "lop3.b32 %0, %1, %2, %3, 0x1b;");
}

KERNEL(bit_counts) {
  OP1("popc.b32", W, W, in.w);
  OP1("popc.b64", W, Q, in.q);
  OP1("clz.b32", W, W, in.w);
  OP1("clz.b64", W, Q, in.q);
  OP1("brev.b32", W, W, in.w);
  OP1("brev.b64", Q, Q, in.q);
  OP1("bfind.u32", W, W, in.w);
  OP1("bfind.s32", W, W, in.w);
  OP1("bfind.s64", W, Q, in.q);
  OP1("bfind.shiftamt.u64", W, Q, in.q);
  OP1("bfind.shiftamt.s32", W, W, in.w);
  out.put(__ffs(in.w[0]));
  out.put(__ffsll(in.q[0]));
  out.put(__fns(in.w[0], i % 32, i % 13 - 6));
}

KERNEL(bit_fields) {
  u32 position = i % 71, length = i % 67;
  PTX(W, "bfe.u32 %0, %1, %2, %3;", "r"(in.w[0]), "r"(position), "r"(length));
  PTX(W, "bfe.s32 %0, %1, %2, %3;", "r"(in.w[0]), "r"(position), "r"(length));
  PTX(Q, "bfe.u64 %0, %1, %2, %3;", "l"(in.q[0]), "r"(position), "r"(length));
  PTX(Q, "bfe.s64 %0, %1, %2, %3;", "l"(in.q[0]), "r"(position), "r"(length));
  PTX(W, "bfi.b32 %0, %1, %2, %3, %4;", "r"(in.w[0]), "r"(in.w[1]), "r"(position), "r"(length));
  PTX(Q, "bfi.b64 %0, %1, %2, %3, %4;", "l"(in.q[0]), "l"(in.q[1]), "r"(position), "r"(length));
  PTX(W, "bmsk.clamp.b32 %0, %1, %2;", "r"(position), "r"(length));
  PTX(W, "bmsk.wrap.b32 %0, %1, %2;", "r"(position), "r"(length));
  PTX(W, "szext.clamp.s32 %0, %1, %2;", "r"(in.w[0]), "r"(length));
  PTX(W, "szext.wrap.u32 %0, %1, %2;", "r"(in.w[0]), "r"(length));
}

KERNEL(byte_permutations) {
  OP3("prmt.b32", W, W, in.w);
  OP3("prmt.b32.f4e", W, W, in.w);
  OP3("prmt.b32.b4e", W, W, in.w);
  OP3("prmt.b32.rc8", W, W, in.w);
  OP3("prmt.b32.ecl", W, W, in.w);
  OP3("prmt.b32.ecr", W, W, in.w);
  OP3("prmt.b32.rc16", W, W, in.w);
  PTX(Q, "{.reg .b16 a, b, c, d; mov.b64 {a, b, c, d}, %1; mov.b64 %0, {d, a, c, b};}",
      "l"(in.q[0]));
  PTX(W, "{.reg .b32 a; mov.b64 {_, a}, %1; mov.b32 %0, a;}", "l"(in.q[0]));
}

#define EACH_COMPARISON(type, T, x) \
  OP2("set.eq.u32" type, W, T, x);  \
  OP2("set.ne.u32" type, W, T, x);  \
  OP2("set.lt.u32" type, W, T, x);  \
  OP2("set.le.s32" type, W, T, x);  \
  OP2("set.gt.f32" type, F, T, x);  \
  OP2("set.ge.u32" type, W, T, x)

KERNEL(integer_comparisons) {
  EACH_COMPARISON(".s16", H, in.w);
  EACH_COMPARISON(".u16", H, in.w);
  EACH_COMPARISON(".s32", W, in.w);
  EACH_COMPARISON(".u32", W, in.w);
  EACH_COMPARISON(".s64", Q, in.q);
  EACH_COMPARISON(".u64", Q, in.q);
  OP2("set.lo.u32.u32", W, W, in.w);
  OP2("set.hs.u32.u64", W, Q, in.q);
  OP3("slct.u32.s32", W, W, in.w);
  CHAIN(W, in.w,
        "{.reg .pred p, q; setp.lt.s32 p, %3, 0; setp.gt.xor.u32 p|q, %1, %2, !p;"
        "selp.u32 %0, 1, 2, p; @q add.u32 %0, %0, 4;}");
}

#define FROM_EACH_INTEGER(to, R) \
  OP1(to ".s8", R, H, in.w);     \
  OP1(to ".u8", R, H, in.w);     \
  OP1(to ".s16", R, H, in.w);    \
  OP1(to ".u16", R, H, in.w);    \
  OP1(to ".s32", R, W, in.w);    \
  OP1(to ".u32", R, W, in.w);    \
  OP1(to ".s64", R, Q, in.q);    \
  OP1(to ".u64", R, Q, in.q)

KERNEL(integer_conversions) {
  FROM_EACH_INTEGER("cvt.s8", W);
  FROM_EACH_INTEGER("cvt.u16", H);
  FROM_EACH_INTEGER("cvt.s32", W);
  FROM_EACH_INTEGER("cvt.u64", Q);
  OP1("cvt.sat.s8.s32", W, W, in.w);
  OP1("cvt.sat.u8.s32", W, W, in.w);
  OP1("cvt.sat.s16.u32", H, W, in.w);
  OP1("cvt.sat.s32.s64", W, Q, in.q);
  OP1("cvt.sat.u32.s64", W, Q, in.q);
  OP1("cvt.sat.s64.u64", Q, Q, in.q);
  OP1("cvt.sat.u64.s32", Q, W, in.w);
  OP2("cvt.pack.sat.s16.s32", W, W, in.w);
  OP3("cvt.pack.sat.u8.s32.b32", W, W, in.w);
}

#define SIMD(name)                    \
  out.put(name##2(in.w[0], in.w[1])); \
  out.put(name##4(in.w[0], in.w[1]))
#define SIMD_OF_ONE(name)    \
  out.put(name##2(in.w[0])); \
  out.put(name##4(in.w[0]))

KERNEL(simd_arithmetic) {
  SIMD(__vadd);
  SIMD(__vaddss);
  SIMD(__vaddus);
  SIMD(__vsub);
  SIMD(__vsubss);
  SIMD(__vsubus);
  SIMD(__vavgs);
  SIMD(__vavgu);
  SIMD(__vhaddu);
  SIMD(__vabsdiffs);
  SIMD(__vabsdiffu);
  SIMD(__vmaxs);
  SIMD(__vmaxu);
  SIMD(__vmins);
  SIMD(__vminu);
  SIMD(__vsads);
  SIMD(__vsadu);
  SIMD_OF_ONE(__vabs);
  SIMD_OF_ONE(__vabsss);
  SIMD_OF_ONE(__vneg);
  SIMD_OF_ONE(__vnegss);
  out.put(__vimax3_s32(in.w[0], in.w[1], in.w[2]));
  out.put(__viaddmin_s16x2_relu(in.w[0], in.w[1], in.w[2]));
}

KERNEL(simd_comparisons) {
  SIMD(__vcmpeq);
  SIMD(__vcmpne);
  SIMD(__vcmpges);
  SIMD(__vcmpgtu);
  SIMD(__vcmples);
  SIMD(__vcmpltu);
  SIMD(__vseteq);
  SIMD(__vsetne);
  SIMD(__vsetgeu);
  SIMD(__vsetgts);
  SIMD(__vsetleu);
  SIMD(__vsetlts);
}

KERNEL(video_instructions) {
  OP3("vadd4.s32.u32.s32.sat", W, W, in.w);
  OP3("vsub2.u32.s32.s32.sat", W, W, in.w);
  OP3("vavrg4.s32.s32.s32", W, W, in.w);
  OP3("vabsdiff4.u32.u32.u32.add", W, W, in.w);
  OP3("vmin2.s32.s32.u32", W, W, in.w);
  OP3("vmax4.u32.u32.u32", W, W, in.w);
  OP3("vset4.s32.u32.lt", W, W, in.w);
  OP3("vset2.u32.u32.ge.add", W, W, in.w);
  OP2("vabsdiff.u32.u32.u32", W, W, in.w);
  OP2("vadd.s32.s32.s32.sat", W, W, in.w);
}
