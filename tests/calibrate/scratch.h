/* Files for one test, in a folder of its own that is the working folder while it runs. */
#ifndef TESTS_CALIBRATE_SCRATCH_H
#define TESTS_CALIBRATE_SCRATCH_H

#include "support/suite.h"

#include <string.h>

#define ASSERT_HAS(text, part)                                                                     \
    ck_assert_msg(strstr(text, part) != NULL, "no \"%s\" in: %.900s", part, text)

/* A case whose tests each get a scratch folder. */
TCase *scratch_case(Suite *suite, const char *name);

void write_text(const char *path, const char *text);

/* Every text that these return lasts until the test ends. */
const char *read_text(const char *path);
const char *fixture(const char *name); /* below tests/calibrate */
__attribute__((format(printf, 1, 2))) char *text_printf(const char *format, ...);

/* Replaces each `old`, of which there must be one. */
const char *replaced(const char *text, const char *old, const char *replacement);

/* The text as one of the launchers, terminals and editors leaves it. */
enum {
    DISGUISE_COUNT = 14
};
const char *disguised(const char *text, int disguise);

typedef struct outcome {
    int status;
    const char *out;
    const char *err;
} outcome;

/* Runs `calibrate` with the words of `arguments`, and `input` through a pipe. */
outcome run_calibrate(const char *arguments, const char *input);

/* It must exit with 2, print no result, and say `message`. */
void assert_bad_input(const char *arguments, const char *input, const char *message);

#endif
