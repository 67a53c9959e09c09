// Assertions for the C tests. A failure ends the program, and is not compiled out by NDEBUG.
#ifndef CU4J_TESTS_CHECK_H
#define CU4J_TESTS_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_equal(int64_t expected, int64_t actual, const char *expression,
                               const char *file, int line) {
  if (expected == actual) return;
  (void)fprintf(stderr, "%s:%d: %s is %lld, expected %lld\n", file, line, expression,
                (long long)actual, (long long)expected);
  abort();
}

static inline void check_contains(const char *text, const char *part, const char *file, int line) {
  if (text != NULL && strstr(text, part) != NULL) return;
  (void)fprintf(stderr, "%s:%d: \"%s\" is not in \"%s\"\n", file, line, part, text ? text : "NULL");
  abort();
}

#define CHECK(condition) check_equal(1, (condition) ? 1 : 0, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(expected, actual) \
  check_equal((int64_t)(expected), (int64_t)(actual), #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_contains(text, part, __FILE__, __LINE__)

#endif
