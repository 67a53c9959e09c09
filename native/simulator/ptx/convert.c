// cvt, between every pair of integer and floating-point types.
#include <math.h>

#include "decode.h"

// `detail` holds the result's type, the source's type, the rounding, and then these.
enum {
  ROUNDING_SHIFT = 2 * DETAIL_SHIFT,
  TO_INTEGRAL = 1 << (ROUNDING_SHIFT + 3),
  SATURATE = TO_INTEGRAL << 1,
  RELU = TO_INTEGRAL << 2,
  KEEP_FINITE = TO_INTEGRAL << 3,
};

static Type source_type(uint32_t detail) { return detail_type(detail >> DETAIL_SHIFT); }
static Rounding rounding_of(uint32_t detail) { return (Rounding)(detail >> ROUNDING_SHIFT & 7); }
static uint64_t largest(Type type) { return type_mask(type) ^ sign_bit(type); }

static uint64_t clamped(uint64_t value, Type from, Type to) {
  value = extend(value, from);
  if (type_is_signed(from) && (int64_t)value < 0) {
    uint64_t smallest = 0 - sign_bit(to);
    return (int64_t)value < (int64_t)smallest ? smallest : value;
  }
  return value > largest(to) ? largest(to) : value;
}

static double integral(double value, Rounding rounding) {
  if (rounding == ROUND_ZERO) return trunc(value);
  if (rounding == ROUND_DOWN) return floor(value);
  return rounding == ROUND_UP ? ceil(value) : rint(value);
}

static uint64_t to_integer(uint64_t bits, uint32_t detail) {
  Type to = detail_type(detail);
  Type from = source_type(detail);
  double value = ptx_float_value(bits, from);
  if (isnan(value)) return from == TYPE_F64 || type_bits(to) == 64 ? extend(top_bit(to), to) : 0;
  if (rounding_of(detail) != ROUND_ZERO) value = integral(value, rounding_of(detail));
  if (value >= (double)largest(to)) return largest(to);
  if (value <= -(double)sign_bit(to)) return 0 - sign_bit(to);
  return type_is_signed(to) ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t from_integer(uint64_t value, uint32_t detail) {
  Type from = source_type(detail);
  value = extend(value, from);
  bool negative = type_is_signed(from) && (int64_t)value < 0;
  if (detail & SATURATE) {
    value = !negative && value != 0;
    negative = false;
  }
  return ptx_round_scaled(negative, negative ? 0 - value : value, 0, detail_type(detail),
                          rounding_of(detail));
}

static uint64_t between_floats(uint64_t bits, uint32_t detail) {
  Type to = type_element(detail_type(detail));
  double value = ptx_float_value(bits, source_type(detail));
  if (detail & TO_INTEGRAL) value = integral(value, rounding_of(detail));
  if (detail & SATURATE) value = saturated(value);
  if ((detail & RELU) && !isnan(value) && signbit(value)) value = 0;
  uint64_t result = ptx_round_double(value, to, rounding_of(detail));
  if ((detail & KEEP_FINITE) && isinf(ptx_float_value(result, to))) {
    result -= to == TYPE_TF32 ? 1 << 13 : 1;
  }
  return result;
}

// cvt.pack: `type` is the narrow type, and what is left of the word comes from c.
static uint64_t packed(uint64_t a, uint64_t b, uint64_t c, Type type) {
  uint64_t upper = c << type_bits(type) | (clamped(a, TYPE_S32, type) & type_mask(type));
  return upper << type_bits(type) | (clamped(b, TYPE_S32, type) & type_mask(type));
}

static uint64_t narrowed_and_flushed(uint64_t bits, uint32_t detail) {
  uint64_t result = flush_single(between_floats(bits, detail));
  uint64_t twice = between_floats(double_bits(2 * as_double(bits)), detail);
  return is_barely_normal(result, twice, TYPE_F32) ? result & top_bit(TYPE_F32) : result;
}

static LANE_OPERATION(narrow_and_flush, narrowed_and_flushed(a, detail));
static LANE_OPERATION(resize, extend(extend(a, source_type(detail)), type));
static LANE_OPERATION(resize_saturating, clamped(a, source_type(detail), type));
static LANE_OPERATION(float_to_integer, to_integer(a, detail));
static LANE_OPERATION(integer_to_float, from_integer(a, detail));
static LANE_OPERATION(float_to_float, between_floats(a, detail));
static LANE_OPERATION(floats_to_pair, between_floats(a, detail) << 16 | between_floats(b, detail));
static LANE_OPERATION(pack, packed(a, b, c, type));
// The common conversions, which the host does in one instruction.
static LANE_OPERATION(int_to_single, single_bits((float)(int32_t)a));
static LANE_OPERATION(unsigned_to_single, single_bits((float)(uint32_t)a));
static LANE_OPERATION(int_to_double, double_bits((int32_t)a));
static LANE_OPERATION(single_to_double, double_bits(as_single(a)));
static LANE_OPERATION(double_to_single, single_bits((float)as_double(a)));

static LaneOperation conversion_for(uint32_t detail) {
  switch (detail) {
    case TYPE_F32 | TYPE_S32 << DETAIL_SHIFT:
      return int_to_single;
    case TYPE_F32 | TYPE_U32 << DETAIL_SHIFT:
      return unsigned_to_single;
    case TYPE_F64 | TYPE_S32 << DETAIL_SHIFT:
      return int_to_double;
    case TYPE_F64 | TYPE_F32 << DETAIL_SHIFT:
      return single_to_double;
    case TYPE_F32 | TYPE_F64 << DETAIL_SHIFT:
      return double_to_single;
    default:
      break;
  }
  Type to = detail_type(detail);
  if (type_is_float(source_type(detail))) {
    if (type_is_pair(to)) return floats_to_pair;
    return type_is_float(to) ? float_to_float : float_to_integer;
  }
  if (type_is_float(to)) return integer_to_float;
  return detail & SATURATE ? resize_saturating : resize;
}

static void decode_pack(Statement *statement) {
  if (!ptx_take(statement, "sat") || statement->modifier_count > 0 || statement->type_count < 2 ||
      !type_is_integer(statement->types[0]) || type_bits(statement->types[0]) > 16) {
    ptx_lacks(statement);
  }
  ptx_emit_simple(statement, pack, statement->types[0], statement->type_count);
}

static uint32_t take_options(Statement *statement) {
  uint32_t options = 0;
  int32_t rounding = ptx_take_one_of(statement, "rni rzi rmi rpi");
  if (rounding >= 0) {
    options |= TO_INTEGRAL;
  } else {
    rounding = ptx_take_one_of(statement, "rn rz rm rp rna");
  }
  if (rounding > 0) options |= (uint32_t)rounding << ROUNDING_SHIFT;
  if (ptx_take(statement, "sat")) options |= SATURATE;
  if (ptx_take(statement, "relu")) options |= RELU;
  if (ptx_take(statement, "satfinite")) options |= KEEP_FINITE;
  return options;
}

static void decode_convert(Statement *statement, uint32_t variant) {
  (void)variant;
  if (ptx_take(statement, "pack")) {
    decode_pack(statement);
    return;
  }
  if (statement->type_count != 2) ptx_lacks(statement);
  Type to = statement->types[0];
  Type from = statement->types[1];
  bool flush = ptx_take(statement, "ftz");
  uint32_t detail = to | from << DETAIL_SHIFT | take_options(statement);
  if (statement->modifier_count > 0 || to == TYPE_PRED || from == TYPE_PRED || type_is_pair(from) ||
      (type_is_pair(to) && from != TYPE_F32)) {
    ptx_lacks(statement);
  }
  uint32_t count = type_is_pair(to) ? 2 : 1;
  ptx_require_operands(statement, count + 1);
  Slot sources[2] = {SLOT_NONE};
  for (uint32_t i = 0; i < count; i++) {
    sources[i] = ptx_flush_if(statement, flush && from == TYPE_F32,
                              ptx_source(statement, i + 1, from), from);
  }
  bool narrows = flush && to == TYPE_F32 && from == TYPE_F64;
  Slot value = ptx_compute(statement, narrows ? narrow_and_flush : conversion_for(detail), detail,
                           sources[0], sources[1], SLOT_NONE);
  ptx_result(statement, ptx_flush_if(statement, flush && to == TYPE_F32, value, to));
}

const Opcode PTX_CONVERT_OPCODES[] = {{"cvt", decode_convert, 0}, {0}};
