#ifndef CU4J_TESTS_IMAGE_FUZZER_H
#define CU4J_TESTS_IMAGE_FUZZER_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
