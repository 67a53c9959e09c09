// Bit patterns of integers and of every floating-point format.
#ifndef CU4J_SIMULATOR_PTX_NUMBERS_H
#define CU4J_SIMULATOR_PTX_NUMBERS_H

#include <string.h>

#include "program.h"

static inline uint64_t low_bits(uint32_t count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t type_mask(Type type) { return low_bits(type_bits(type)); }
static inline uint64_t top_bit(Type type) { return type_mask(type) ^ (type_mask(type) >> 1); }
static inline uint64_t sign_bit(Type type) { return type_is_signed(type) ? top_bit(type) : 0; }

// Orders as the value does when compared without a sign.
static inline uint64_t rank(uint64_t value, Type type) {
  return (value & type_mask(type)) ^ sign_bit(type);
}

// Extends to 64 bits with the type's signedness.
static inline uint64_t extend(uint64_t value, Type type) {
  return rank(value, type) - sign_bit(type);
}

static inline float as_single(uint64_t bits) {
  uint32_t word = (uint32_t)bits;
  float value;
  memcpy(&value, &word, sizeof value);
  return value;
}

static inline double as_double(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t single_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline uint64_t double_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// A GPU's single-precision arithmetic gives only this NaN.
static inline uint32_t single_result(float value) {
  uint32_t bits = single_bits(value);
  return (int32_t)(bits & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : bits;
}

static inline uint64_t flush_single(uint64_t bits) {
  return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits;
}

// Whether `bits` is the least normal number although twice the exact value rounds to less than
// twice it.
static inline bool is_barely_normal(uint64_t bits, uint64_t twice, Type type) {
  uint64_t least = type == TYPE_F16 ? 0x400 : 0x800000;
  uint64_t magnitude = type_mask(type) >> 1;
  return (bits & magnitude) == least && (twice & magnitude) < 2 * least;
}

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP, ROUND_NEAREST_AWAY } Rounding;

// Exact, for any scalar floating-point type.
double ptx_float_value(uint64_t bits, Type type);
uint64_t ptx_round_double(double value, Type type, Rounding rounding);
// Rounds magnitude * 2^exponent.
uint64_t ptx_round_scaled(bool negative, uint64_t magnitude, int32_t exponent, Type type,
                          Rounding rounding);
// a * b + c in a 16-bit format, rounded once.
uint64_t ptx_half_fma(double a, double b, double c, Type type);

#endif
