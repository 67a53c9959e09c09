// The video instructions behind CUDA's __vadd2, __vsetlt4 and their kin, on whole registers. The
// forms that pick out or merge parts of an operand are refused.
#include "decode.h"

typedef enum { ADD, SUB, AVERAGE, DISTANCE, MIN, MAX, SET } VideoKind;

// `detail` holds the result's type, cut to one part, and then these.
enum {
  A_SIGNED = 1 << DETAIL_SHIFT,
  B_SIGNED = A_SIGNED << 1,
  SATURATE = A_SIGNED << 2,
  ACCUMULATE = A_SIGNED << 3,
  COMPARISON_SHIFT = DETAIL_SHIFT + 4,
  KIND_SHIFT = COMPARISON_SHIFT + 3,
};

static Type part_type(bool is_signed, uint32_t bits) {
  return (Type)((is_signed ? TYPE_S8 : TYPE_U8) - 8 + bits);
}

static int64_t one_part(uint32_t detail, int64_t a, int64_t b) {
  const bool comparisons[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  switch ((VideoKind)(detail >> KIND_SHIFT)) {
    case ADD:
      return a + b;
    case SUB:
      return a - b;
    case AVERAGE:
      return (a + b + (a + b >= 0)) >> 1;
    case DISTANCE:
      return a > b ? a - b : b - a;
    case MIN:
      return a < b ? a : b;
    case MAX:
      return a > b ? a : b;
    default:
      return comparisons[detail >> COMPARISON_SHIFT & 7];
  }
}

static uint64_t each_part(uint32_t detail, uint64_t a, uint64_t b, uint64_t c) {
  Type type = detail_type(detail);
  uint32_t bits = type_bits(type);
  int64_t smallest = -(int64_t)sign_bit(type);
  int64_t largest = (int64_t)(type_mask(type) ^ sign_bit(type));
  uint64_t result = detail & ACCUMULATE ? c : 0;
  for (uint32_t shift = 0; shift < 32; shift += bits) {
    int64_t part = one_part(detail, (int64_t)extend(a >> shift, part_type(detail & A_SIGNED, bits)),
                            (int64_t)extend(b >> shift, part_type(detail & B_SIGNED, bits)));
    if ((detail & SATURATE) && part < smallest) part = smallest;
    if ((detail & SATURATE) && part > largest) part = largest;
    result += detail & ACCUMULATE ? (uint64_t)part : ((uint64_t)part & type_mask(type)) << shift;
  }
  return result;
}

static LANE_OPERATION(video, each_part(detail, a, b, c));

static void decode_video(Statement *statement, uint32_t kind) {
  uint32_t types = kind == SET ? 2 : 3;
  if (statement->type_count != types) ptx_lacks(statement);
  char parts = statement->opcode.start[statement->opcode.size - 1];
  uint32_t bits = parts == '2' || parts == '4' ? 32 / (uint32_t)(parts - '0') : 32;
  uint32_t detail = part_type(type_is_signed(statement->types[0]), bits) | kind << KIND_SHIFT;
  if (type_is_signed(statement->types[types - 2])) detail |= A_SIGNED;
  if (type_is_signed(statement->types[types - 1])) detail |= B_SIGNED;
  if (kind == SET) detail |= ptx_require_one_of(statement, "eq ne lt le gt ge") << COMPARISON_SHIFT;
  if (ptx_take(statement, "sat")) detail |= SATURATE;
  if (ptx_take(statement, "add")) detail |= ACCUMULATE;
  bool takes_c = bits < 32 || (detail & ACCUMULATE);
  if (statement->modifier_count > 0 || statement->operand_count != 3U + takes_c) {
    ptx_lacks(statement);
  }
  ptx_emit_simple(statement, video, detail, 2U + takes_c);
}

#define WIDTHS(name, kind) \
  {name, decode_video, kind}, {name "2", decode_video, kind}, { name "4", decode_video, kind }

const Opcode PTX_VIDEO_OPCODES[] = {
    WIDTHS("vadd", ADD),      WIDTHS("vsub", SUB),
    WIDTHS("vavrg", AVERAGE), WIDTHS("vabsdiff", DISTANCE),
    WIDTHS("vmin", MIN),      WIDTHS("vmax", MAX),
    WIDTHS("vset", SET),      {0},
};
