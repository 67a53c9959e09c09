// The differential suite: the same PTX on the simulator and on a real GPU. docs/simulator-ptx.md
// says how to run it.
#ifndef CU4J_TESTS_DIFFERENTIAL_H
#define CU4J_TESTS_DIFFERENTIAL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "kernels/suite.h"

static inline uint64_t next_random(uint64_t *state) {
  uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
  return mixed ^ mixed >> 31;
}

void make_inputs(Input inputs[THREADS]);
// CUDA source with a kernel for each seed, from malloc.
char *generate_kernels(uint32_t first_seed, uint32_t count);

// These two print what differs, and return whether the simulator's output agrees.
bool agrees_with_output(const char *name, const Output *simulated, const Output *real);
bool agrees_with_record(const char *name, const Output *simulated, FILE *record);
void write_record(const char *name, const Output *real, FILE *record);

#endif
