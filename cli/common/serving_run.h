/* A row of serving runs: a service and its deployment, as in `serve --batch`, and perhaps its
 * times.
 */
#ifndef FLITWISE_CLI_SERVING_RUN_H
#define FLITWISE_CLI_SERVING_RUN_H

#include "common/run_reader.h"

typedef struct serving_run {
    run_names names;
    model_service service;
    model_deployment deployment;
    double ttft_s; /* each is 0 if its cell is empty */
    double tpot_s;
    double tokens_per_s;
} serving_run;
#define SERVING_RUN_INIT                                                                           \
    {                                                                                              \
        .service = MODEL_SERVICE_INIT, .deployment = MODEL_DEPLOYMENT_INIT                         \
    }

/* Unless `reads_times`, the measured columns are the user's own, which may hold anything. */
record_format serving_run_format(const serving_run *defaults, bool reads_times);

#endif
