// The operands. They are made with integers alone, so that every host makes the same ones.
#include <string.h>

#include "differential.h"

enum { EDGES = 24 };

static const uint64_t WORDS[EDGES] = {
    0,         1,          2,          3,          31,         32,         33,         0x7f,
    0x80,      0xff,       0x7fff,     0x8000,     0xffff,     0x10000,    0x7fffff,   0x800000,
    0x1000001, 0x7fffffff, 0x80000000, 0x80000001, 0x80808080, 0xffff8000, 0xfffffffe, 0xffffffff};

static const uint64_t QUADS[EDGES] = {0,
                                      1,
                                      2,
                                      63,
                                      64,
                                      0xff,
                                      0x8000,
                                      0xffe0,
                                      0x1000001,
                                      0x7fffffff,
                                      0x80000000,
                                      0xffffffff,
                                      0x100000000,
                                      0x20000000000001,
                                      0x1000001000000001,
                                      0x5555555555555555,
                                      0x7fffffffffffffff,
                                      0x8000000000000000,
                                      0x8000000000000001,
                                      0x8000008000000001,
                                      0xffffffff00000000,
                                      0xffffffff80000000,
                                      0xfffffffffffffffe,
                                      0xffffffffffffffff};

// Zeros, subnormals, the least normal, ties, the ends of integer ranges, infinities and NaN.
static const uint64_t SINGLES[EDGES] = {
    0,          0x80000000, 1,          0x807fffff, 0x00800000, 0x33000000, 0x33800000, 0x3f000000,
    0x3f7fffff, 0x3f800000, 0xbf800000, 0x3f800001, 0xbfc00000, 0x40200000, 0x437f8000, 0x477ff000,
    0x4f000000, 0xcf000001, 0x5f800000, 0x7f7fffff, 0xfe800001, 0x7f800000, 0xff800000, 0x7fc00000};

static const uint64_t DOUBLES[EDGES] = {0,
                                        0x8000000000000000,
                                        1,
                                        0x800fffffffffffff,
                                        0x0010000000000000,
                                        0x3690000000000000,
                                        0x380fffffffffffff,
                                        0x3ca0000000000000,
                                        0x3fe0000000000000,
                                        0x3ff0000000000000,
                                        0xbff0000000000000,
                                        0x3ff0000000000001,
                                        0x3ff0000010000000,
                                        0xbff8000000000000,
                                        0x4004000000000000,
                                        0x41dfffffffe00000,
                                        0xc1e0000000100000,
                                        0x43e0000000000000,
                                        0x43f0000000000000,
                                        0x47effffff0000000,
                                        0x7fefffffffffffff,
                                        0x7ff0000000000000,
                                        0xfff0000000000000,
                                        0x7ff8000000000000};

static const uint64_t HALVES[EDGES] = {
    0,      0x8000, 1,      0x83ff, 0x0400, 0x1000, 0x1400, 0x3555, 0x3800, 0x3bff, 0x3c00, 0xbc00,
    0x3c01, 0xbe00, 0x4100, 0x57f8, 0x5bfc, 0x6800, 0xd808, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00};

// Mostly within a few binades of 1, where sums cancel and conversions do not saturate.
static uint64_t random_float(uint64_t *state, uint32_t bits, uint32_t fraction_bits) {
  uint64_t pattern = next_random(state) >> (64 - bits);
  uint64_t choice = next_random(state);
  if (choice % 8 == 0) return pattern;
  uint64_t exponents = (UINT64_C(1) << (bits - 1 - fraction_bits)) - 1;
  uint64_t exponent = exponents / 2 - 8 + choice / 8 % 20;
  return (pattern & ~(exponents << fraction_bits)) | exponent << fraction_bits;
}

static void make_operand(Input *input, uint32_t at, uint32_t edge, uint64_t *state) {
  uint64_t shift = next_random(state) % 4 * 8;
  uint64_t quad = next_random(state) >> 2 * shift;
  uint64_t word = next_random(state) >> 32 >> shift;
  uint64_t single = random_float(state, 32, 23);
  uint64_t wide = random_float(state, 64, 52);
  uint64_t half = random_float(state, 16, 10);
  if (edge < EDGES) {
    quad = QUADS[edge];
    word = WORDS[edge];
    single = SINGLES[edge];
    wide = DOUBLES[edge];
    half = HALVES[edge];
  }
  input->q[at] = quad;
  input->w[at] = (uint32_t)word;
  memcpy(&input->f[at], &single, sizeof(float));
  memcpy(&input->d[at], &wide, sizeof(double));
  input->halves[at] = (uint32_t)(half | random_float(state, 16, 10) << 16);
  input->bfloats[at] = (uint32_t)(single >> 16 | random_float(state, 16, 7) << 16);
}

void make_inputs(Input inputs[THREADS]) {
  uint64_t state = 1;
  for (uint32_t thread = 0; thread < THREADS; thread++) {
    bool edges = thread < EDGES * EDGES;
    uint32_t third = (uint32_t)(next_random(&state) % EDGES);
    make_operand(&inputs[thread], 0, edges ? thread % EDGES : EDGES, &state);
    make_operand(&inputs[thread], 1, edges ? thread / EDGES : EDGES, &state);
    make_operand(&inputs[thread], 2, edges ? third : EDGES, &state);
  }
}
