/* Calls of the public API that fail the test unless they succeed, and assertions on their results.
 */
#ifndef TESTS_LIBRARY_HARNESS_H
#define TESTS_LIBRARY_HARNESS_H

#include "support/suite.h"

#include <flitwise/model.h>
#include <math.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIB             (INT64_C(1) << 20)
#define GIB             (INT64_C(1) << 30)

/* QUERY(ALL_REDUCE, 8, GIB, .nodes = 2) */
#define QUERY(operation, rank_count, ...)                                                          \
    {                                                                                              \
        .size = sizeof(model_query), .op = MODEL_##operation, .ranks = (rank_count),               \
        .bytes = __VA_ARGS__                                                                       \
    }

/* Enough calls of model_predict() to put a group in the system's cache. */
#define REPEATS_TO_CACHE 64

#define BY(name) .algorithm = MODEL_ALGORITHM_##name

/* Check writes to a file for each assertion that passes, which is too slow for a long loop. */
#define require(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

static inline bool is_close(double actual, double expected)
{
    return fabs(actual - expected) <= 1e-9 * fabs(expected);
}

#define assert_close(actual, expected)                                                             \
    ck_assert_msg(is_close(actual, expected), "%s is %.10g, not %.10g", #actual, (double)(actual), \
                  (double)(expected))

void assert_mentions(const char *message, const char *words);

int stock_count(model_part part);

/* A system's name or path, or its YAML: a text with a colon and a space. */
model_status try_open(const char *name_or_yaml, model_system **system, model_error *error);
model_system *open_system(const char *name_or_yaml);
model_system *open_preset(int index);

model_system *derive(const model_system *base, const char *name, const char *text);
model_parameter parameter_of(const model_system *system, const char *name);
model_prediction predict(const model_system *system, const model_query *query);

/* The same on a system that is opened for the one query. */
model_prediction predict_on(const char *name_or_yaml, const model_query *query);

/* Either array may be NULL. */
model_status try_prepare(const model_system *system, const model_query *query,
                         const int *accelerators, const double *traffic, model_group **group,
                         model_error *error);
model_prediction predict_members(const model_system *system, const model_query *query,
                                 const int *accelerators, const double *traffic);

bool same_prediction(const model_prediction *first, const model_prediction *second);

/* A suite of one test case, which is returned in `tests`. */
Suite *suite_of(const char *name, TCase **tests);

#define add_table_test(tests, test, table) tcase_add_loop_test(tests, test, 0, COUNT_OF(table))
#define add_preset_test(tests, test)                                                               \
    tcase_add_loop_test(tests, test, 0, stock_count(MODEL_PART_SYSTEM))

#endif
