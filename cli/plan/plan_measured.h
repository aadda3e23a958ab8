/* plan --measured, and how far a step can be trusted with or without it. */
#ifndef FLITWISE_CLI_PLAN_MEASURED_H
#define FLITWISE_CLI_PLAN_MEASURED_H

#include "plan_flags.h"

#include <jansson.h>

typedef struct sentence {
    char text[512];
} sentence;

/* Adds the rows of the file of --measured. The flags stand for the cells that it leaves out. */
bool read_measured_steps(const plan_request *request, model_runs *runs, model_error *error);

/* What the measured steps have changed; "" if nothing. */
sentence corrections_text(const model_step *step);

/* The step's interval, and the evidence behind it. */
sentence trust_text(const model_step *step);

void put_corrections(json_t *row, const model_step *step);

#endif
