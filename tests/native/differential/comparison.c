// Compares outputs, whole or as a record. A record holds a hash of all that must match exactly, and
// a sample of each approximate column.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "differential.h"

enum { SAMPLES = 16, SHOWN_FOR_A_COLUMN = 2 };

static uint32_t sampled_thread(uint32_t sample) { return 5 + 67 * sample; }

static double value_of(uint64_t bits, Bound bound) {
  float single;
  double wide;
  memcpy(&single, &bits, sizeof single);
  memcpy(&wide, &bits, sizeof wide);
  return bound.precision == 24 ? single : wide;
}

static bool values_agree(uint64_t simulated, uint64_t real, Bound bound) {
  if (simulated == real || bound.precision == 0) return simulated == real;
  double expected = value_of(real, bound);
  if (!isfinite(expected)) return false;
  int least_exponent = bound.precision == 24 ? -126 : -1022;
  int exponent = fabs(expected) < ldexp(1, least_exponent) ? least_exponent : ilogb(expected);
  double ulp = ldexp(1, exponent + 1 - bound.precision);
  return fabs(value_of(simulated, bound) - expected) <= fmax(bound.ulps * ulp, bound.absolute);
}

static void show(const char *name, const char *part, uint32_t index, uint32_t thread,
                 uint64_t simulated, uint64_t real) {
  printf("%s, %s %u, thread %u: the simulator gives %" PRIx64 ", the GPU %" PRIx64 "\n", name, part,
         (unsigned)index, (unsigned)thread, simulated, real);
}

bool agrees_with_output(const char *name, const Output *simulated, const Output *real) {
  bool agrees = true;
  for (uint32_t column = 0; column < COLUMNS; column++) {
    for (uint32_t thread = 0, shown = 0; thread < THREADS && shown < SHOWN_FOR_A_COLUMN; thread++) {
      uint64_t ours = simulated->values[column][thread];
      if (values_agree(ours, real->values[column][thread], real->bounds[column])) continue;
      show(name, "column", column, thread, ours, real->values[column][thread]);
      shown++;
      agrees = false;
    }
  }
  for (uint32_t word = 0; word < SCRATCH_WORDS; word++) {
    if (simulated->scratch[word] == real->scratch[word]) continue;
    printf("%s, scratch word %u: the simulator gives %x, the GPU %x\n", name, (unsigned)word,
           simulated->scratch[word], real->scratch[word]);
    return false;
  }
  return agrees;
}

static uint64_t hashed(uint64_t hash, const void *memory, size_t size) {
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, (const char *)memory + at, sizeof word);
    hash ^= word;
    hash = next_random(&hash);
  }
  return hash;
}

static uint64_t exact_hash(const Output *output) {
  uint64_t hash = hashed(0, output->scratch, sizeof output->scratch);
  hash = hashed(hash, output->bounds, sizeof output->bounds);
  for (uint32_t column = 0; column < COLUMNS; column++) {
    if (output->bounds[column].precision != 0) continue;
    hash = hashed(hash, output->values[column], sizeof output->values[column]);
  }
  return hash;
}

void write_record(const char *name, const Output *real, FILE *record) {
  (void)fprintf(record, "%s %016" PRIx64 "\n", name, exact_hash(real));
  for (uint32_t column = 0; column < COLUMNS; column++) {
    if (real->bounds[column].precision == 0) continue;
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
      (void)fprintf(record, " %llx", real->values[column][sampled_thread(sample)]);
    }
    (void)fprintf(record, "\n");
  }
}

static bool find_entry(const char *name, FILE *record, uint64_t *hash) {
  char line[512];
  size_t size = strlen(name);
  if (fseek(record, 0, SEEK_SET) != 0) return false;
  while (fgets(line, sizeof line, record)) {
    if (strncmp(line, name, size) == 0 && line[size] == ' ') {
      return sscanf(line + size, "%" SCNx64, hash) == 1;
    }
  }
  return false;
}

bool agrees_with_record(const char *name, const Output *simulated, FILE *record) {
  uint64_t hash;
  if (!find_entry(name, record, &hash)) {
    printf("%s is not in the record; record it again on a GPU\n", name);
    return false;
  }
  if (hash != exact_hash(simulated)) {
    printf("%s differs from the record; --gpu shows where\n", name);
    return false;
  }
  bool agrees = true;
  for (uint32_t column = 0; column < COLUMNS; column++) {
    for (uint32_t sample = 0; sample < SAMPLES && simulated->bounds[column].precision; sample++) {
      uint64_t real = 0;
      uint64_t ours = simulated->values[column][sampled_thread(sample)];
      bool read = fscanf(record, "%" SCNx64, &real) == 1;
      if (read && values_agree(ours, real, simulated->bounds[column])) continue;
      show(name, "column", column, sampled_thread(sample), ours, real);
      agrees = false;
    }
  }
  return agrees;
}
