/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_INPUT_H
#define TESTS_FUZZ_INPUT_H

#include "measure/text/text_format.h"

/* The build defines this as the name of one parser. */
extern const text_format FUZZED_FORMAT;

/* Each target defines this. */
void fuzz_input(input_file *input, size_t size_bytes);

/* Makes a broken promise a finding. */
void require(bool holds);

#endif
