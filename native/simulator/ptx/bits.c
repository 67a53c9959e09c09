// Logic, shifts and bit fields.
#include "decode.h"

static uint64_t shift_right(uint64_t value, uint32_t count, Type type) {
  value = extend(value, type);
  if (type_is_signed(type)) return (uint64_t)((int64_t)value >> (count < 63 ? count : 63));
  return count < 64 ? value >> count : 0;
}

static uint32_t significant_bits(uint64_t value) {
  return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

static uint64_t reversed(uint64_t value) {
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(value);
}

static uint32_t highest_bit(uint64_t value, Type type, bool as_shift) {
  uint32_t count = significant_bits((value & sign_bit(type) ? ~value : value) & type_mask(type));
  if (count == 0) return UINT32_MAX;
  return as_shift ? type_bits(type) - count : count - 1;
}

static uint64_t field_of(uint64_t value, uint8_t position, uint8_t length, Type type) {
  if (length == 0) return 0;
  uint64_t field = shift_right(value, position, type);
  bool negative = type_is_signed(type) && (field >> (length < 64 ? length - 1 : 63) & 1);
  return negative ? field | ~low_bits(length) : field & low_bits(length);
}

static uint64_t shift_left(uint64_t value, uint32_t count) {
  return count < 64 ? value << count : 0;
}

// `place` holds the length above the position, a byte each.
static uint64_t with_field(uint64_t field, uint64_t value, uint64_t place) {
  uint64_t mask = shift_left(low_bits((uint8_t)(place >> 8)), (uint8_t)place);
  return (value & ~mask) | (shift_left(field, (uint8_t)place) & mask);
}

static uint32_t amount(uint64_t count, bool clamps) {
  if (!clamps) return count & 31;
  return (uint32_t)count < 32 ? (uint32_t)count : 32;
}

static uint64_t pair(uint64_t low, uint64_t high) { return high << 32 | (uint32_t)low; }

static uint64_t permuted(uint64_t bytes, uint64_t selectors, uint32_t mode) {
  // The selectors that f4e, b4e, rc8, ecl, ecr and rc16 stand for.
  static const uint16_t MODES[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  if (mode > 0) selectors = MODES[mode - 1][selectors & 3];
  uint64_t result = 0;
  for (uint32_t i = 0; i < 4; i++, selectors >>= 4) {
    uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

static uint64_t looked_up(uint64_t a, uint64_t b, uint64_t c, uint32_t table) {
  uint64_t result = 0;
  for (uint32_t row = 0; row < 8; row++) {
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

static uint32_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
  int32_t step = offset > 0 ? 1 : -1;
  for (; base < 32; base += (uint32_t)step) {
    if (mask >> base & 1) offset -= step;
    if (offset == 0) return base;
  }
  return UINT32_MAX;
}

#define OPTION (detail >> DETAIL_SHIFT)

LANE_OPERATION(ptx_and, (a & b));
LANE_OPERATION(ptx_or, a | b);
LANE_OPERATION(ptx_xor, a ^ b);
LANE_OPERATION(ptx_not, ~a);
static LANE_OPERATION(is_zero, (a & type_mask(type)) == 0);
static LANE_OPERATION(left, shift_left(a, (uint32_t)b));
static LANE_OPERATION(right, shift_right(a, (uint32_t)b, type));
static LANE_OPERATION(funnel_left, pair(a, b) << amount(c, OPTION) >> 32);
static LANE_OPERATION(funnel_right, pair(a, b) >> amount(c, OPTION));
static LANE_OPERATION(count_ones, __builtin_popcountll(a &type_mask(type)));
static LANE_OPERATION(leading_zeros, type_bits(type) - significant_bits(a & type_mask(type)));
static LANE_OPERATION(reverse, reversed(a) >> (64 - type_bits(type)));
static LANE_OPERATION(find_highest, highest_bit(a, type, OPTION));
static LANE_OPERATION(find_nth, nth_set_bit((uint32_t)a, (uint32_t)b, (int32_t)c));
static LANE_OPERATION(extract, field_of(a, (uint8_t)b, (uint8_t)c, type));
static LANE_OPERATION(field_place, (a & 0xff) | b << 8);
static LANE_OPERATION(insert, with_field(a, b, c));
static LANE_OPERATION(make_mask, low_bits(amount(b, OPTION)) << amount(a, OPTION));
static LANE_OPERATION(extend_field, field_of(a, 0, (uint8_t)amount(b, OPTION), type));
static LANE_OPERATION(permute, permuted(pair(a, b), c, OPTION));
static LANE_OPERATION(look_up, looked_up(a, b, c, OPTION));

enum { AND, OR, XOR, NOT, CNOT, SHL, SHR, POPC, CLZ, BREV, BFIND, FNS, BFE, BMSK, SZEXT, PRMT };

static const struct {
  LaneOperation operation;
  uint32_t sources;
  const char *options;  // the position of the one given, counted from 1, goes into `detail`
} PLAIN[] = {
    [AND] = {ptx_and, 2, ""},
    [OR] = {ptx_or, 2, ""},
    [XOR] = {ptx_xor, 2, ""},
    [NOT] = {ptx_not, 1, ""},
    [CNOT] = {is_zero, 1, ""},
    [SHL] = {left, 2, ""},
    [SHR] = {right, 2, ""},
    [POPC] = {count_ones, 1, ""},
    [CLZ] = {leading_zeros, 1, ""},
    [BREV] = {reverse, 1, ""},
    [BFIND] = {find_highest, 1, "shiftamt"},
    [FNS] = {find_nth, 3, ""},
    [BFE] = {extract, 3, ""},
    [BMSK] = {make_mask, 2, "clamp"},
    [SZEXT] = {extend_field, 2, "clamp"},
    [PRMT] = {permute, 3, "f4e b4e rc8 ecl ecr rc16"},
};

static void decode_plain(Statement *statement, uint32_t which) {
  bool logical = which <= NOT && ptx_only_type(statement) == TYPE_PRED;
  Type type = logical ? TYPE_PRED : ptx_integer_type(statement);
  uint32_t option = (uint32_t)(1 + ptx_take_one_of(statement, PLAIN[which].options));
  if (which == BMSK || which == SZEXT) ptx_take(statement, "wrap");
  ptx_require_operands(statement, PLAIN[which].sources + 1);
  Slot sources[3] = {SLOT_NONE};
  for (uint32_t i = 0; i < PLAIN[which].sources; i++) {
    // Counts and positions have 32 bits, whatever the type.
    sources[i] = ptx_source(statement, i + 1, i == 0 || which <= XOR ? type : TYPE_U32);
  }
  ptx_result(statement,
             ptx_compute(statement, PLAIN[which].operation, type | option << DETAIL_SHIFT,
                         sources[0], sources[1], sources[2]));
}

static void decode_funnel(Statement *statement, uint32_t variant) {
  (void)variant;
  LaneOperation operation = ptx_require_one_of(statement, "l r") ? funnel_right : funnel_left;
  uint32_t clamps = ptx_require_one_of(statement, "wrap clamp");
  ptx_emit_simple(statement, operation, ptx_integer_type(statement) | clamps << DETAIL_SHIFT, 3);
}

static void decode_insert(Statement *statement, uint32_t variant) {
  (void)variant;
  Type type = ptx_integer_type(statement);
  ptx_require_operands(statement, 5);
  Slot sources[4];
  for (uint32_t i = 0; i < 4; i++) {
    sources[i] = ptx_source(statement, i + 1, i < 2 ? type : TYPE_U32);
  }
  Slot place = ptx_compute(statement, field_place, 0, sources[2], sources[3], SLOT_NONE);
  ptx_result(statement, ptx_compute(statement, insert, type, sources[0], sources[1], place));
}

static void decode_look_up(Statement *statement, uint32_t variant) {
  (void)variant;
  if (statement->modifier_count > 0) ptx_lacks(statement);
  ptx_require_operands(statement, 5);
  const Operand *table = &statement->operands[--statement->operand_count];
  if (table->kind != OPERAND_LITERAL) INVALID(statement->parser, "lop3 needs a constant table");
  uint32_t rows = table->token.value & 0xff;
  ptx_emit_simple(statement, look_up, ptx_integer_type(statement) | rows << DETAIL_SHIFT, 3);
}

const Opcode PTX_BIT_OPCODES[] = {
    {"and", decode_plain, AND},     {"or", decode_plain, OR},
    {"xor", decode_plain, XOR},     {"not", decode_plain, NOT},
    {"cnot", decode_plain, CNOT},   {"shl", decode_plain, SHL},
    {"shr", decode_plain, SHR},     {"popc", decode_plain, POPC},
    {"clz", decode_plain, CLZ},     {"brev", decode_plain, BREV},
    {"bfind", decode_plain, BFIND}, {"fns", decode_plain, FNS},
    {"bfe", decode_plain, BFE},     {"bmsk", decode_plain, BMSK},
    {"szext", decode_plain, SZEXT}, {"prmt", decode_plain, PRMT},
    {"shf", decode_funnel, 0},      {"bfi", decode_insert, 0},
    {"lop3", decode_look_up, 0},    {0},
};
