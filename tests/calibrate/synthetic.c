#include "calibrate/synthetic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static model_system *open_any(const char *system)
{
    model_system *opened = NULL;
    model_error error;
    model_status status = strchr(system, ':')
                              ? model_system_open_text(system, strlen(system), &opened, &error)
                              : model_system_open(system, &opened, &error);
    ck_assert_msg(status == MODEL_OK, "%s", error.message);
    return opened;
}

static model_prediction predict(const model_system *system, model_query query)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    ck_assert_int_eq(model_predict(system, &query, &prediction), MODEL_OK);
    return prediction;
}

/* Box and Muller's method, on a generator that POSIX fixes. */
static double gaussian(void)
{
    static unsigned short state[3] = {1, 2, 3};
    double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

static void print_curve(FILE *out, const model_system *system, model_op op, int ranks, sweep plan)
{
    static int timings = 0;
    for (int power = plan.first_power; power <= plan.last_power;
         power += plan.step ? plan.step : 1) {
        int64_t bytes = INT64_C(1) << power;
        model_query query = {sizeof query, op, ranks, .bytes = bytes};
        double time_s = predict(system, query).time_s * exp(plan.noise * gaussian());
        if (plan.distort)
            time_s = plan.distort(time_s, bytes);
        if (plan.outlier_every && ++timings % plan.outlier_every == 0)
            time_s *= 5;
        fprintf(out, "%s,%s,%s,%d,%lld,%.4f\n", plan.run ? plan.run : "",
                plan.system ? plan.system : "", model_word(MODEL_WORDS_OP, op), ranks,
                (long long)bytes, time_s * 1e6);
    }
}

const char *sweep_rows(const char *system, sweep plan)
{
    model_system *opened = open_any(system);
    FILE *out = fopen(".sweep", "w");
    ck_assert_ptr_nonnull(out);
    for (const char *name = strtok(text_printf("%s", plan.ops), " "); name;
         name = strtok(NULL, " ")) {
        int op = 0;
        ck_assert_int_eq(model_parse_word(MODEL_WORDS_OP, name, &op, NULL), MODEL_OK);
        for (size_t i = 0; i < sizeof plan.ranks / sizeof *plan.ranks && plan.ranks[i]; i++)
            print_curve(out, opened, (model_op)op, plan.ranks[i], plan);
    }
    fclose(out);
    model_system_close(opened);
    return read_text(".sweep");
}

void write_sweep(const char *path, const char *system, sweep plan)
{
    write_text(path, text_printf(SWEEP_HEADER "%s", sweep_rows(system, plan)));
}

double value_of(const char *system, const char *parameter)
{
    model_system *opened = open_any(system);
    model_parameter found = MODEL_PARAMETER_INIT;
    model_error error;
    ck_assert_msg(model_system_find_parameter(opened, parameter, &found, &error) == MODEL_OK, "%s",
                  error.message);
    model_system_close(opened);
    return found.value;
}

model_prediction prediction_for(const char *system, model_query query)
{
    model_system *opened = open_any(system);
    model_prediction prediction = predict(opened, query);
    model_system_close(opened);
    return prediction;
}

model_prediction prediction_of(const char *system, model_op op, int ranks, int64_t bytes)
{
    return prediction_for(system, (model_query){sizeof(model_query), op, ranks, .bytes = bytes});
}

outcome expect_status(int status, const char *arguments)
{
    outcome result = run_calibrate(arguments, "");
    ck_assert_msg(result.status == status, "%s: exit %d: %.400s%.1200s", arguments, result.status,
                  result.err, result.out);
    return result;
}
