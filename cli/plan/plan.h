/* The layouts that `flitwise plan` has found, and the ways to print them. */
#ifndef FLITWISE_CLI_PLAN_H
#define FLITWISE_CLI_PLAN_H

#include "ranking/ranking.h"

typedef struct planned {
    model_job job; /* with its defaults filled in */
    model_layout layout;
    model_step step;
} planned;

planned planned_at(const search *found, size_t index);

/* What --measured has changed, as a sentence without its full stop; NULL if nothing. */
const char *corrections_text(const model_step *step);

extern const ranking_view plan_view;
void print_plan(const ranking *self);

#endif
