#include "workspaces.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { ANSWER_BITS = 9 };

// `check` is the key xor the size, so halves from two writers match no key and need no lock.
typedef struct {
  _Atomic uint64_t check;
  _Atomic uint64_t size;
} Answer;

static Answer answers[1 << ANSWER_BITS];

uint64_t workspace_key(const uint64_t *values, size_t count) {
  uint64_t key = 0;
  for (size_t i = 0; i < count; i++) key = (key + values[i]) * 0x9E3779B97F4A7C15U;
  return key;
}

static Answer *place_of(uint64_t key) { return &answers[key >> (64 - ANSWER_BITS)]; }

static bool find(uint64_t key, uint64_t *size) {
  *size = place_of(key)->size;
  return (place_of(key)->check ^ *size) == key;
}

void workspace_note(uint64_t key, uint64_t size) {
  uint64_t known = 0;
  // A size in an int may have overflowed.
  if (size > INT64_MAX || (find(key, &known) && known <= size)) return;
  place_of(key)->size = size;
  place_of(key)->check = key ^ size;
}

uint64_t workspace_needed(uint64_t key) {
  uint64_t size = 0;
  return find(key, &size) ? size : 0;
}
