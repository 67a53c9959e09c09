// Integer arithmetic.
#include "decode.h"

static uint64_t clamp32(uint64_t value) {
  if ((int64_t)value > INT32_MAX) return INT32_MAX;
  return (int64_t)value < INT32_MIN ? (uint64_t)INT32_MIN : value;
}

static uint64_t high_product(uint64_t a, uint64_t b, Type type) {
  if (type_bits(type) < 64) return extend(a, type) * extend(b, type) >> type_bits(type);
  __extension__ uint64_t high = (uint64_t)((unsigned __int128)a * b >> 64);
  if (!type_is_signed(type)) return high;
  return high - (a >> 63 ? b : 0) - (b >> 63 ? a : 0);
}

static uint64_t product24(uint64_t a, uint64_t b, Type type) {
  Type narrow = (Type)((type_is_signed(type) ? TYPE_S8 : TYPE_U8) + 16);
  return extend(a, narrow) * extend(b, narrow);
}

// PTX leaves division by zero open; all ones is what GPUs give.
static uint64_t divide(uint64_t a, uint64_t b, Type type, bool remainder) {
  a = extend(a, type);
  b = extend(b, type);
  if (b == 0) return UINT64_MAX;
  if (!type_is_signed(type)) return remainder ? a % b : a / b;
  if (b == UINT64_MAX) return remainder ? 0 : 0 - a;
  return (uint64_t)(remainder ? (int64_t)a % (int64_t)b : (int64_t)a / (int64_t)b);
}

static bool carries(uint64_t a, uint64_t b, uint64_t carry, Type type) {
  uint64_t room = ~a & type_mask(type);
  b &= type_mask(type);
  return b > room || (b == room && (carry & 1));
}

static bool borrows(uint64_t a, uint64_t b, uint64_t borrow, Type type) {
  return carries(~a, b, borrow, type);
}

// `detail` holds b's type above a's, and above that the first byte of b to use.
static uint64_t dot_product(uint64_t a, uint64_t b, uint32_t detail) {
  Type left = detail_type(detail);
  Type right = detail_type(detail >> DETAIL_SHIFT);
  uint64_t sum = 0;
  b >>= 8 * (detail >> 2 * DETAIL_SHIFT);
  for (uint32_t i = 0; i * type_bits(left) < 32; i++) {
    sum += extend(a >> i * type_bits(left), left) * extend(b >> i * 8, right);
  }
  return sum;
}

LANE_OPERATION(ptx_add, a + b);
static LANE_OPERATION(subtract, a - b);
static LANE_OPERATION(add_saturating, clamp32(extend(a, TYPE_S32) + extend(b, TYPE_S32)));
static LANE_OPERATION(subtract_saturating, clamp32(extend(a, TYPE_S32) - extend(b, TYPE_S32)));
static LANE_OPERATION(add_carrying, a + b + (c & 1));
static LANE_OPERATION(subtract_borrowing, a - b - (c & 1));
static LANE_OPERATION(carry_out, carries(a, b, c, type));
static LANE_OPERATION(borrow_out, borrows(a, b, c, type));
static LANE_OPERATION(multiply_low32, (uint64_t)(uint32_t)a *(uint32_t)b + c);
static LANE_OPERATION(multiply_low64, c + a * b);
static LANE_OPERATION(multiply_high, high_product(a, b, type) + c);
static LANE_OPERATION(multiply_wide, extend(a, type) * extend(b, type) + c);
static LANE_OPERATION(multiply24_low, product24(a, b, type) + c);
static LANE_OPERATION(multiply24_high, (product24(a, b, type) >> 16) + c);
static LANE_OPERATION(quotient, divide(a, b, type, false));
static LANE_OPERATION(modulus, divide(a, b, type, true));
static LANE_OPERATION(minimum, rank(a, type) < rank(b, type) ? a : b);
static LANE_OPERATION(maximum, rank(a, type) > rank(b, type) ? a : b);
static LANE_OPERATION(negate, 0 - a);
static LANE_OPERATION(absolute, (a & sign_bit(type)) ? 0 - a : a);
static LANE_OPERATION(add_distance, c + (rank(a, type) < rank(b, type) ? b - a : a - b));
static LANE_OPERATION(add_dot_product, c + dot_product(a, b, detail));

enum { SUBTRACTS = 1, TAKES_CARRY = 2, ADDS = 4, NARROW = 8 };

static void emit_sum(Statement *statement, uint32_t variant, Type type, Slot a, Slot b) {
  bool subtracts = variant & SUBTRACTS;
  bool sets_carry = ptx_take(statement, "cc");
  if (!sets_carry && !(variant & TAKES_CARRY)) {
    LaneOperation operation = subtracts ? subtract : ptx_add;
    if (type == TYPE_S32 && ptx_take(statement, "sat")) {
      operation = subtracts ? subtract_saturating : add_saturating;
    }
    ptx_result(statement, ptx_compute(statement, operation, type, a, b, SLOT_NONE));
    return;
  }
  Slot carry = variant & TAKES_CARRY ? SLOT_CARRY : ptx_constant(statement->parser, 0);
  Slot sum =
      ptx_compute(statement, subtracts ? subtract_borrowing : add_carrying, type, a, b, carry);
  if (sets_carry) {
    ptx_assign(statement, SLOT_CARRY,
               ptx_compute(statement, subtracts ? borrow_out : carry_out, type, a, b, carry));
  }
  ptx_result(statement, sum);
}

static void decode_sum(Statement *statement, uint32_t variant) {
  Type type = ptx_integer_type(statement);
  ptx_require_operands(statement, 3);
  Slot a = ptx_source(statement, 1, type);
  emit_sum(statement, variant, type, a, ptx_source(statement, 2, type));
}

static void decode_product(Statement *statement, uint32_t variant) {
  Type type = ptx_integer_type(statement);
  const LaneOperation full[] = {type_bits(type) == 64 ? multiply_low64 : multiply_low32,
                                multiply_high, multiply_wide};
  const LaneOperation narrow[] = {multiply24_low, multiply24_high};
  LaneOperation operation = variant & NARROW ? narrow[ptx_require_one_of(statement, "lo hi")]
                                             : full[ptx_require_one_of(statement, "lo hi wide")];
  ptx_require_operands(statement, variant & ADDS ? 4 : 3);
  Slot a = ptx_source(statement, 1, type);
  Slot b = ptx_source(statement, 2, type);
  Slot zero = ptx_constant(statement->parser, 0);
  Slot c = variant & ADDS ? ptx_source(statement, 3, type) : zero;
  if ((variant & ADDS) && (statement->modifier_count > 0 || (variant & TAKES_CARRY))) {
    emit_sum(statement, variant, type, ptx_compute(statement, operation, type, a, b, zero), c);
  } else {
    ptx_result(statement, ptx_compute(statement, operation, type, a, b, c));
  }
}

enum { DIV, REM, MIN, MAX, NEG, ABS, SAD };

static void decode_plain(Statement *statement, uint32_t which) {
  static const struct {
    LaneOperation operation;
    uint32_t sources;
  } PLAIN[] = {{quotient, 2}, {modulus, 2},  {minimum, 2},     {maximum, 2},
               {negate, 1},   {absolute, 1}, {add_distance, 3}};
  ptx_emit_simple(statement, PLAIN[which].operation, ptx_integer_type(statement),
                  PLAIN[which].sources);
}

static void decode_dot_product(Statement *statement, uint32_t bits) {
  if (statement->type_count != 2) ptx_lacks(statement);
  uint32_t left = (type_is_signed(statement->types[0]) ? TYPE_S8 : TYPE_U8) - 8 + bits;
  uint32_t right = type_is_signed(statement->types[1]) ? TYPE_S8 : TYPE_U8;
  uint32_t first_byte = bits == 16 ? 2 * ptx_require_one_of(statement, "lo hi") : 0;
  ptx_emit_simple(statement, add_dot_product,
                  left | right << DETAIL_SHIFT | first_byte << 2 * DETAIL_SHIFT, 3);
}

const Opcode PTX_INTEGER_OPCODES[] = {
    {"add", decode_sum, 0},
    {"sub", decode_sum, SUBTRACTS},
    {"addc", decode_sum, TAKES_CARRY},
    {"subc", decode_sum, SUBTRACTS | TAKES_CARRY},
    {"mul", decode_product, 0},
    {"mad", decode_product, ADDS},
    {"madc", decode_product, ADDS | TAKES_CARRY},
    {"mul24", decode_product, NARROW},
    {"mad24", decode_product, NARROW | ADDS},
    {"div", decode_plain, DIV},
    {"rem", decode_plain, REM},
    {"min", decode_plain, MIN},
    {"max", decode_plain, MAX},
    {"neg", decode_plain, NEG},
    {"abs", decode_plain, ABS},
    {"sad", decode_plain, SAD},
    {"dp4a", decode_dot_product, 8},
    {"dp2a", decode_dot_product, 16},
    {0},
};
