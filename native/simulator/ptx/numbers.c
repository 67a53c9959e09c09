#include "numbers.h"

#include <math.h>

typedef struct {
  int32_t fraction_bits;
  int32_t exponent_bits;
} Format;

static Format format_of(Type type) {
  switch (type) {
    case TYPE_F16:
      return (Format){10, 5};
    case TYPE_BF16:
      return (Format){7, 8};
    case TYPE_TF32:
      return (Format){10, 8};
    case TYPE_F32:
      return (Format){23, 8};
    default:
      return (Format){52, 11};
  }
}

static uint64_t infinity_of(Format format) {
  return low_bits((uint32_t)format.exponent_bits) << format.fraction_bits;
}

// A tf32 lies in the upper bits of its word.
static uint64_t with_sign(bool negative, uint64_t magnitude, Type type) {
  return (negative ? top_bit(type) : 0) | (type == TYPE_TF32 ? magnitude << 13 : magnitude);
}

double ptx_float_value(uint64_t bits, Type type) {
  if (type == TYPE_F64) return as_double(bits);
  if (type == TYPE_BF16) return as_single(bits << 16);
  if (type != TYPE_F16) return as_single(bits);
  uint64_t exponent = (bits >> 10) & 31;
  uint64_t fraction = bits & 1023;
  double magnitude = (double)fraction * 0x1p-24;
  if (exponent != 0) {
    magnitude = as_double((exponent == 31 ? 2047 : exponent + 1008) << 52 | fraction << 42);
  }
  return (bits & 0x8000) ? -magnitude : magnitude;
}

// `dropped` is the part that does not fit, as a fraction of 2^64.
static bool rounds_away(Rounding rounding, bool negative, bool odd, uint64_t dropped) {
  const uint64_t half = UINT64_C(1) << 63;
  switch (rounding) {
    case ROUND_NEAREST:
      return dropped > half || (dropped == half && odd);
    case ROUND_NEAREST_AWAY:
      return dropped >= half;
    case ROUND_DOWN:
      return negative && dropped != 0;
    case ROUND_UP:
      return !negative && dropped != 0;
    default:
      return false;
  }
}

uint64_t ptx_round_scaled(bool negative, uint64_t magnitude, int32_t exponent, Type type,
                          Rounding rounding) {
  if (magnitude == 0) return with_sign(negative, 0, type);
  Format format = format_of(type);
  int32_t leading_zeros = __builtin_clzll(magnitude);
  magnitude <<= leading_zeros;
  int32_t biased = exponent + 63 - leading_zeros + (1 << (format.exponent_bits - 1)) - 1;
  int32_t shift = 63 - format.fraction_bits;
  if (biased < 1) {
    shift += 1 - biased;
    biased = 1;
  }
  uint64_t kept = shift < 64 ? magnitude >> shift : 0;
  uint64_t dropped = shift <= 64 ? magnitude << (64 - shift) : 1;
  kept += rounds_away(rounding, negative, kept & 1, dropped);
  // The leading bit of `kept`, and any carry out of it, add themselves to the exponent.
  uint64_t bits = ((uint64_t)(biased - 1) << format.fraction_bits) + kept;
  if (bits >= infinity_of(format)) {
    bits = infinity_of(format) - !rounds_away(rounding, negative, true, UINT64_MAX);
  }
  return with_sign(negative, bits, type);
}

uint64_t ptx_round_double(double value, Type type, Rounding rounding) {
  uint64_t bits = double_bits(value);
  if (type == TYPE_F64) return bits;
  if (isnan(value)) return type == TYPE_TF32 ? 0x7fffe000 : type_mask(type) >> 1;
  bool negative = bits >> 63;
  if (isinf(value)) return with_sign(negative, infinity_of(format_of(type)), type);
  int32_t biased = (int32_t)(bits >> 52) & 2047;
  uint64_t fraction = bits & low_bits(52);
  if (biased == 0) return ptx_round_scaled(negative, fraction, -1074, type, rounding);
  return ptx_round_scaled(negative, fraction | UINT64_C(1) << 52, biased - 1075, type, rounding);
}

uint64_t ptx_half_fma(double a, double b, double c, Type type) {
  double product = a * b;  // exact
  double sum = product + c;
  double from_c = sum - product;
  double error = (product - (sum - from_c)) + (c - from_c);
  // Rounding the sum to odd keeps the second rounding from seeing a tie that is not there.
  uint64_t bits = double_bits(sum);
  if (isfinite(sum) && error != 0 && (bits & 1) == 0) {
    bits = (error > 0) == (sum > 0) ? bits + 1 : bits - 1;
  }
  return ptx_round_double(as_double(bits), type, ROUND_NEAREST);
}
