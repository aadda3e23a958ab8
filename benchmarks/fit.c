/* The time of `calibrate fit`, with its cross-validation, on 1,500 and 15,000 timings, and of a
 * prediction on the system that it writes. Exits with 1 if it misses a target. */
#include "common/messages.h"
#include "fit/calibrated_file.h"
#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define TARGET_S      2.0
#define TARGET_GROWTH 13.0 /* for ten times the timings */
#define SIZES         30
#define RANK_COUNTS   10
#define PREDICTIONS   1000000

static const model_op ops[] = {MODEL_ALL_REDUCE, MODEL_ALL_GATHER, MODEL_REDUCE_SCATTER,
                               MODEL_ALLTOALL, MODEL_SENDRECV};
#define SWEEP_TIMINGS (COUNT_OF(ops) * RANK_COUNTS * SIZES)

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static model_query query_at(size_t index)
{
    return (model_query){sizeof(model_query), ops[index / SIZES / RANK_COUNTS % COUNT_OF(ops)],
                         2 << index / SIZES % RANK_COUNTS, .bytes = INT64_C(16) << index % SIZES};
}

/* Like a real cluster, it is slower than its base, noisy, and bent as no parameter can bend it. */
static sample_list make_timings(const model_system *base, size_t count)
{
    unsigned short seed[3] = {1, 2, 3};
    sample_list timings = {0};
    for (size_t i = 0; i < count; i++) {
        measurement timing = MEASUREMENT_INIT;
        model_prediction stock = MODEL_PREDICTION_INIT;
        timing.query = query_at(i);
        model_predict(base, &timing.query, &stock);
        double bend = 0.1 * sin(log2((double)timing.query.bytes / timing.query.ranks) * 0.6);
        timing.time_s = (1.3 * stock.latency_s + 1.15 * stock.transfer_s) *
                        exp(bend + 0.1 * (erand48(seed) - 0.5));
        sample_list_add(&timings, &timing);
    }
    return timings;
}

static void time_predictions(const model_system *system)
{
    double start_s = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t i = 0; i < PREDICTIONS; i++) {
        model_query query = query_at(i * 7);
        model_prediction prediction = MODEL_PREDICTION_INIT;
        model_predict(system, &query, &prediction);
    }
    printf("model_predict() with that correction: %.0f ns\n",
           (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start_s) / PREDICTIONS * 1e9);
}

/* Returns the processor time, over all threads. */
static double time_fit(const model_system *base, size_t count)
{
    sample_list timings = make_timings(base, count);
    FILE *out = must_have(tmpfile());
    double start_s = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    double wall_start_s = seconds_on(CLOCK_MONOTONIC);
    model_error error;
    sample_set usable;
    if (!sample_set_select(&usable, base, &timings, NULL, &error))
        exit(complain("%s", error.message));
    findings found = findings_create(base, usable, true, false);
    if (!calibrated_file_write(out, &found, (base_options){model_system_name(base), NULL}, NULL,
                               &error))
        exit(complain("%s", error.message));
    double processor_s = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start_s;
    printf("%5zu timings: %5.2f s of processor time, %5.2f s by the clock\n", count, processor_s,
           seconds_on(CLOCK_MONOTONIC) - wall_start_s);
    if (count == SWEEP_TIMINGS)
        time_predictions(found.fitted.system);
    findings_free(&found);
    fclose(out);
    sample_list_clear(&timings);
    return processor_s;
}

int main(void)
{
    model_system *base = NULL;
    model_error error;
    messages_start("benchmark_fit");
    if (model_system_open("dgx-h100", &base, &error) != MODEL_OK)
        return complain("%s", error.message);
    double small_s = time_fit(base, SWEEP_TIMINGS);
    double growth = time_fit(base, 10 * SWEEP_TIMINGS) / small_s;
    model_system_close(base);
    printf("ten times the timings take %.1f times as long\n", growth);
    return small_s <= TARGET_S && growth <= TARGET_GROWTH ? EXIT_SUCCESS : EXIT_FAILURE;
}
