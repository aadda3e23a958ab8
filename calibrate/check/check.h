/* `calibrate check`, whose tables and page `run` and `fit` show too. */
#ifndef CALIBRATE_CHECK_H
#define CALIBRATE_CHECK_H

#include "common/table.h"
#include "measure/check/check.h"
#include "report/curve_set.h"

/* The option_spec of --run, given a `const char **`. */
#define RUN_OPTION(target)                                                                         \
    {                                                                                              \
        "run", "NAME", "use only this run's timings", .value = (target)                            \
    }

/* Prints the verdict, the likely causes, what was found and assumed, and then each curve. */
void check_print(const check_result *result, output_format format);

/* Writes the page of --report. */
bool check_page_write(const char *path, const check_result *result, model_error *error);

/* The likely causes and the table of curves, as sections of a page. */
void check_print_page_tables(FILE *out, const verdict *judged);

/* Pairs each timing with its prediction, for charts. The caller clears the result. `base` is the
 * system before calibration, or NULL. */
curve_set sample_curves(const model_system *system, const model_system *base, sample_set timings);

#endif
