// Single- and double-precision arithmetic. The approximate instructions are computed more exactly
// than a GPU computes them, so they agree with it only within their documented error.
#include <fenv.h>
#include <math.h>

#include "decode.h"
#include "machine.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

double ptx_extreme(double a, double b, bool maximum, bool nan_wins) {
  if (isnan(a) || isnan(b)) return isnan(a) == nan_wins ? a : b;
  if (a == b) return (signbit(a) != 0) == maximum ? b : a;
  return (a > b) == maximum ? a : b;
}

// div.approx multiplies by a reciprocal, which is 0 for a divisor above 2^126.
static float rough_quotient(float a, float b) {
  return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

static uint64_t flush_double(uint64_t bits) {
  return (bits << 1 >> 53) == 0 ? bits & top_bit(TYPE_F64) : bits;
}

// The rough double-precision instructions read and write only the upper word.
static double upper_word(uint64_t bits) { return as_double(bits >> 32 << 32); }
static uint64_t rough_result(double value) {
  return isnan(value) ? UINT64_C(0x7fffffff) << 32 : double_bits(value) >> 32 << 32;
}

#define SINGLE(name, expression) static LANE_OPERATION(name, single_result((float)(expression)))
#define DOUBLE(name, expression) static LANE_OPERATION(name, double_bits(expression))
#define SA as_single(a)
#define SB as_single(b)
#define SC as_single(c)
#define DA as_double(a)
#define DB as_double(b)
#define DC as_double(c)
#define NAN_WINS (detail >> DETAIL_SHIFT)

SINGLE(add32, SA + SB);
SINGLE(sub32, SA - SB);
SINGLE(mul32, (SA * SB));
SINGLE(fma32, fmaf(SA, SB, SC));
SINGLE(div32, SA / SB);
SINGLE(rough_div32, rough_quotient(SA, SB));
SINGLE(min32, ptx_extreme(SA, SB, false, NAN_WINS));
SINGLE(max32, ptx_extreme(SA, SB, true, NAN_WINS));
SINGLE(neg32, -SA);
SINGLE(abs32, fabsf(SA));
SINGLE(rcp32, 1 / SA);
SINGLE(sqrt32, sqrtf(SA));
SINGLE(rsqrt32, 1 / sqrt((double)SA));
SINGLE(sin32, sin((double)SA));
SINGLE(cos32, cos((double)SA));
SINGLE(lg232, log2((double)SA));
SINGLE(ex232, exp2((double)SA));
SINGLE(tanh32, tanh((double)SA));
SINGLE(saturate32, saturated(SA));
DOUBLE(add64, DA + DB);
DOUBLE(sub64, DA - DB);
DOUBLE(mul64, (DA * DB));
DOUBLE(fma64, fma(DA, DB, DC));
DOUBLE(div64, DA / DB);
DOUBLE(min64, ptx_extreme(DA, DB, false, false));
DOUBLE(max64, ptx_extreme(DA, DB, true, false));
DOUBLE(neg64, -DA);
DOUBLE(abs64, fabs(DA));
DOUBLE(rcp64, 1 / DA);
DOUBLE(sqrt64, sqrt(DA));
DOUBLE(rsqrt64, 1 / sqrt(DA));
static LANE_OPERATION(rough_rcp64, rough_result(1 / upper_word(a)));
static LANE_OPERATION(rough_rsqrt64, rough_result(1 / sqrt(upper_word(a))));
static LANE_OPERATION(flush32, flush_single(a));
static LANE_OPERATION(flush64, flush_double(a));
static LANE_OPERATION(copy_sign, (a & top_bit(type)) | (b & ~top_bit(type)));

// The library is built for any x86-64, where fma is a call into libm for each lane.
#ifdef __x86_64__
__attribute__((target("avx2,fma"))) SINGLE(native_fma32, __builtin_fmaf(SA, SB, SC));
__attribute__((target("avx2,fma"))) DOUBLE(native_fma64, __builtin_fma(DA, DB, DC));

static bool ask_for_fma(void) {
  unsigned a, b, c, d;
  const unsigned needed = bit_FMA | bit_AVX | bit_OSXSAVE;
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & needed) != needed) return false;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2)) return false;
  __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  return (a & 6) == 6;  // the system saves the wide registers
}

static LaneOperation fastest_fma(Type type) {
  static atomic_int known;  // cpuid is slow in a virtual machine
  if (known == 0) known = ask_for_fma() ? 1 : -1;
  if (known > 0) return type == TYPE_F32 ? native_fma32 : native_fma64;
  return type == TYPE_F32 ? fma32 : fma64;
}
#else
static LaneOperation fastest_fma(Type type) { return type == TYPE_F32 ? fma32 : fma64; }
#endif

static const LaneOperation OPERATIONS[FLOAT_KINDS][2] = {
    [FLOAT_ADD] = {add32, add64},    [FLOAT_SUB] = {sub32, sub64},
    [FLOAT_MUL] = {mul32, mul64},    [FLOAT_FMA] = {fma32, fma64},
    [FLOAT_DIV] = {div32, div64},    [FLOAT_MIN] = {min32, min64},
    [FLOAT_MAX] = {max32, max64},    [FLOAT_NEG] = {neg32, neg64},
    [FLOAT_ABS] = {abs32, abs64},    [FLOAT_RCP] = {rcp32, rcp64},
    [FLOAT_SQRT] = {sqrt32, sqrt64}, [FLOAT_RSQRT] = {rsqrt32, rsqrt64},
    [FLOAT_SIN] = {sin32, NULL},     [FLOAT_COS] = {cos32, NULL},
    [FLOAT_LG2] = {lg232, NULL},     [FLOAT_EX2] = {ex232, NULL},
    [FLOAT_TANH] = {tanh32, NULL},
};

// In an instruction's `offset`, above its rounding.
enum { ROUNDING = 3, FLUSHES = 4, RECIPROCAL = 8 };

static void scale(Lanes *values, float factor) {
  for (uint32_t i = 0; i < PTX_WARP_SIZE; i++) {
    values->lane[i] = single_bits(as_single(values->lane[i]) * factor);
  }
}

// A result that reaches the least normal only because subnormals are coarse is flushed too. Working
// out twice the result shows which those are.
static void flush_barely_normal(const Instruction *instruction, Lanes *sources, Lanes *values) {
  Lanes twice;
  scale(&sources[0], instruction->offset & RECIPROCAL ? 0.5F : 2);
  scale(&sources[2], 2);
  instruction->operation(&twice, &sources[0], &sources[1], &sources[2], instruction->detail);
  for (uint32_t i = 0; i < PTX_WARP_SIZE; i++) {
    if (is_barely_normal(values->lane[i], twice.lane[i], TYPE_F32)) values->lane[i] &= 0x80000000;
  }
}

// The operation is called through a pointer, so no compiler can move its arithmetic past the
// switch.
static Flow run_in_mode(Execution *execution, const Instruction *instruction, uint32_t mask) {
  static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  uint64_t rounding = instruction->offset & ROUNDING;
  if (rounding != ROUND_NEAREST) (void)fesetround(MODES[rounding]);
  if (instruction->offset & FLUSHES) {
    Lanes sources[3], values;
    for (uint32_t i = 0; i < 3; i++) {
      const Lanes *source = source_of(execution, instruction, i);
      flush32(&sources[i], source, source, source, 0);
    }
    instruction->operation(&values, &sources[0], &sources[1], &sources[2], instruction->detail);
    uint32_t at_edge = 0;
    for (uint32_t i = 0; i < PTX_WARP_SIZE; i++) {
      at_edge |= ((uint32_t)values.lane[i] & 0x7fffffff) == 0x00800000;
      values.lane[i] = flush_single(values.lane[i]);
    }
    if (at_edge) flush_barely_normal(instruction, sources, &values);
    ptx_write(execution, instruction->results[0], mask, &values);
  } else {
    ptx_run_operation(execution, instruction, mask);
  }
  if (rounding != ROUND_NEAREST) (void)fesetround(FE_TONEAREST);
  return FLOW_NEXT;
}

Slot ptx_flush_if(Statement *statement, bool flush, Slot value, Type type) {
  if (!flush) return value;
  return ptx_compute(statement, type == TYPE_F64 ? flush64 : flush32, 0, value, 0, 0);
}

static LaneOperation choose_operation(Statement *statement, uint32_t kind, Type type, bool flush) {
  bool rough = kind >= FLOAT_DIV && ptx_take(statement, "approx");
  if (kind == FLOAT_FMA) return fastest_fma(type);
  if (kind == FLOAT_DIV && type == TYPE_F32 && rough) return rough_div32;
  if (kind == FLOAT_DIV) ptx_take(statement, "full");
  if (type == TYPE_F64 && rough && flush && kind == FLOAT_RCP) return rough_rcp64;
  if (type == TYPE_F64 && rough && flush && kind == FLOAT_RSQRT) return rough_rsqrt64;
  LaneOperation operation = OPERATIONS[kind][type == TYPE_F64];
  if (!operation) ptx_lacks(statement);
  return operation;
}

static void decode_arithmetic(Statement *statement, uint32_t kind) {
  Type type = ptx_only_type(statement);
  if (type_is_half(type)) {
    ptx_decode_half(statement, kind);
    return;
  }
  if (type == TYPE_TF32) ptx_lacks(statement);
  bool flush = ptx_take(statement, "ftz");
  bool saturate = type == TYPE_F32 && ptx_take(statement, "sat");
  uint32_t nan_wins = type == TYPE_F32 && ptx_take(statement, "NaN");
  int32_t rounding = ptx_take_one_of(statement, "rn rz rm rp");
  Instruction instruction = {.operation = choose_operation(statement, kind, type, flush),
                             .detail = type | nan_wins << DETAIL_SHIFT,
                             .offset = rounding > 0 ? (uint64_t)rounding : 0};
  if (flush && type == TYPE_F32 && kind >= FLOAT_MUL && (kind <= FLOAT_DIV || kind == FLOAT_RCP)) {
    instruction.offset |= FLUSHES | (kind == FLOAT_RCP ? RECIPROCAL : 0);
    flush = false;
  }
  instruction.run = instruction.offset ? run_in_mode : ptx_run_operation;
  if (statement->modifier_count > 0) ptx_lacks(statement);
  ptx_require_operands(statement, float_source_count(kind) + 1);
  for (uint32_t i = 0; i < float_source_count(kind); i++) {
    instruction.sources[i] =
        ptx_flush_if(statement, flush, ptx_source(statement, i + 1, type), type);
  }
  instruction.results[0] = ptx_temporary(statement->parser);
  ptx_append(statement->parser, instruction);
  Slot value = ptx_flush_if(statement, flush, instruction.results[0], type);
  if (saturate) value = ptx_compute(statement, saturate32, 0, value, SLOT_NONE, SLOT_NONE);
  ptx_result(statement, value);
}

static void decode_copy_sign(Statement *statement, uint32_t variant) {
  (void)variant;
  ptx_emit_simple(statement, copy_sign, ptx_only_type(statement), 2);
}

const Opcode PTX_FLOAT_OPCODES[] = {
    {"add", decode_arithmetic, FLOAT_ADD},     {"sub", decode_arithmetic, FLOAT_SUB},
    {"mul", decode_arithmetic, FLOAT_MUL},     {"fma", decode_arithmetic, FLOAT_FMA},
    {"mad", decode_arithmetic, FLOAT_FMA},     {"div", decode_arithmetic, FLOAT_DIV},
    {"min", decode_arithmetic, FLOAT_MIN},     {"max", decode_arithmetic, FLOAT_MAX},
    {"neg", decode_arithmetic, FLOAT_NEG},     {"abs", decode_arithmetic, FLOAT_ABS},
    {"rcp", decode_arithmetic, FLOAT_RCP},     {"sqrt", decode_arithmetic, FLOAT_SQRT},
    {"rsqrt", decode_arithmetic, FLOAT_RSQRT}, {"sin", decode_arithmetic, FLOAT_SIN},
    {"cos", decode_arithmetic, FLOAT_COS},     {"lg2", decode_arithmetic, FLOAT_LG2},
    {"ex2", decode_arithmetic, FLOAT_EX2},     {"tanh", decode_arithmetic, FLOAT_TANH},
    {"copysign", decode_copy_sign, 0},         {0},
};
