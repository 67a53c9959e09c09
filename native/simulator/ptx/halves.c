// Arithmetic on f16 and bf16, alone or in pairs, by way of doubles, which hold them exactly.
#include <math.h>

#include "decode.h"

// In `detail`, above the type and below the kind.
enum {
  FLUSH = 1 << DETAIL_SHIFT,
  SATURATE = FLUSH << 1,
  RELU = FLUSH << 2,
  NAN_WINS = FLUSH << 3,
  KIND_SHIFT = DETAIL_SHIFT + 4,
};

static uint64_t flushed(uint64_t bits, Type type, uint32_t detail) {
  uint64_t exponent = type == TYPE_F16 ? 0x7c00 : 0x7f80;
  return (detail & FLUSH) && (bits & exponent) == 0 ? bits & 0x8000 : bits;
}

static double unrounded(uint32_t detail, double a, double b) {
  switch (detail >> KIND_SHIFT) {
    case FLOAT_MIN:
      return ptx_extreme(a, b, false, detail & NAN_WINS);
    case FLOAT_MAX:
      return ptx_extreme(a, b, true, detail & NAN_WINS);
    case FLOAT_NEG:
      return -a;
    case FLOAT_ABS:
      return fabs(a);
    case FLOAT_EX2:
      return exp2(a);
    default:
      return tanh(a);
  }
}

static uint64_t one_half(uint32_t detail, Type type, uint64_t first, uint64_t second,
                         uint64_t third) {
  double a = ptx_float_value(flushed(first, type, detail), type);
  double b = ptx_float_value(flushed(second, type, detail), type);
  uint32_t kind = detail >> KIND_SHIFT;
  uint64_t bits;
  if (kind == FLOAT_ADD || kind == FLOAT_SUB) {
    bits = ptx_half_fma(a, 1, kind == FLOAT_ADD ? b : -b, type);
  } else if (kind == FLOAT_FMA || kind == FLOAT_MUL) {
    double c = kind == FLOAT_FMA ? ptx_float_value(flushed(third, type, detail), type) : -0.0;
    bits = ptx_half_fma(a, b, c, type);
    if ((detail & FLUSH) && is_barely_normal(bits, ptx_half_fma(2 * a, b, 2 * c, type), type)) {
      bits &= 0x8000;
    }
  } else {
    bits = ptx_round_double(unrounded(detail, a, b), type, ROUND_NEAREST);
  }
  if (detail & SATURATE) {
    bits = ptx_round_double(saturated(ptx_float_value(bits, type)), type, ROUND_NEAREST);
  }
  return (detail & RELU) && (bits & 0x8000) ? 0 : flushed(bits, type, detail);
}

static uint64_t each_half(uint32_t detail, uint64_t a, uint64_t b, uint64_t c) {
  Type half = type_element(detail_type(detail));
  uint64_t low = one_half(detail, half, a, b, c);
  if (!type_is_pair(detail_type(detail))) return low;
  return low | one_half(detail, half, a >> 16, b >> 16, c >> 16) << 16;
}

static LANE_OPERATION(half_arithmetic, each_half(detail, a, b, c));

void ptx_decode_half(Statement *statement, uint32_t kind) {
  if (kind == FLOAT_DIV || (kind >= FLOAT_RCP && kind < FLOAT_EX2)) ptx_lacks(statement);
  uint32_t detail = ptx_only_type(statement) | kind << KIND_SHIFT;
  ptx_take(statement, kind >= FLOAT_EX2 ? "approx" : "rn");
  if (ptx_take(statement, "ftz")) detail |= FLUSH;
  if (ptx_take(statement, "sat")) detail |= SATURATE;
  if (ptx_take(statement, "relu")) detail |= RELU;
  if (ptx_take(statement, "NaN")) detail |= NAN_WINS;
  ptx_emit_simple(statement, half_arithmetic, detail, float_source_count(kind));
}
