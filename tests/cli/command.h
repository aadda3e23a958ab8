/* Runs the flitwise command as a user would, in tests/cli/data. */
#ifndef TESTS_CLI_COMMAND_H
#define TESTS_CLI_COMMAND_H

#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "support/suite.h"

#include <string.h>

#define ASSERT_SAYS(text, part)                                                                    \
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" is not in: %.900s", part, text)
#define ASSERT_CLOSE(value, expected) ck_assert_double_eq_tol((value) / (expected), 1, 1e-9)

typedef struct command_result {
    int status;
    char out[1 << 19];
    char err[1 << 14];
} command_result;

/* A shell reads `arguments`. The result lasts until the next run. */
const command_result *run_flitwise(const char *arguments, const char *input);

/* The output of a run that must succeed with nothing on standard error. */
const char *output_of(const char *arguments, const char *input);

/* The same with --format json, parsed. It lasts until the next call. */
json_t *json_of(const char *arguments, const char *input);

/* An element of an object's array. */
json_t *element(const json_t *object, const char *key, size_t index);

/* What the library itself predicts, on a system with no or one override. */
model_prediction library_prediction(const char *system_name, model_query query,
                                    const model_override *override);
model_query query_of(model_op op, int ranks, int64_t bytes);

/* A suite with one case, to which the tests are added. */
Suite *suite_with_case(const char *name, TCase **tests);

#endif
