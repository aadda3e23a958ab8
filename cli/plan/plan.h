/* `flitwise plan`: the searches that it has run, which every output format prints. */
#ifndef FLITWISE_CLI_PLAN_H
#define FLITWISE_CLI_PLAN_H

#include "ranking/output.h"

/* The search on one system with one count of GPUs. */
typedef struct plan_search {
    const char *label;
    model_plan *plan;
    const model_plan *baseline; /* on the fewest GPUs that fit, for the scaling efficiency */
    model_job job;              /* with its defaults filled in */
    size_t shown;               /* layouts, up to --top of them; never none */
    size_t ties;                /* layouts that cannot be told from the best, which is one */
    model_step best;
    json_t *best_row;
    json_t *upgrades; /* the greatest saving first */
} plan_search;

typedef struct plan_result {
    ranking ranking;
    bool scales;           /* --gpus was a list */
    plan_search *searches; /* system by system, and for each in rising order of GPUs */
    size_t count;
} plan_result;

typedef struct planned {
    model_layout layout;
    model_step step;
} planned;

planned planned_at(const plan_search *search, size_t index);

/* A layout with every field that has a single value. docs/formats.md lists them. */
json_t *layout_row(const plan_search *search, size_t index);
json_t *collective_rows(const plan_search *search, size_t index);
json_t *plan_document(const plan_result *result);

/* What --measured has changed, as a sentence without its full stop; NULL if nothing. */
const char *corrections_text(const model_step *step);

void print_plan_tables(const plan_result *result);

/* A page_printer, whose context is the plan_result. */
void print_plan_page(FILE *out, const void *context);

#endif
