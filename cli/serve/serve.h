/* `flitwise serve`: the searches that it has run, which every output format prints. */
#ifndef FLITWISE_CLI_SERVE_H
#define FLITWISE_CLI_SERVE_H

#include "ranking/output.h"

typedef struct serve_search {
    system_case on;
    model_serving_plan *plan;
    model_service service; /* with its defaults filled in */
    size_t shown;          /* layouts, up to --top of them; never none */
    json_t *best_row;
} serve_search;

typedef struct serve_result {
    ranking ranking;
    serve_search searches[MAX_CASES]; /* one for each system */
    size_t count;
} serve_result;

typedef struct served {
    model_deployment layout;
    model_serving serving;
} served;

served served_at(const serve_search *search, size_t index);

/* A layout with every field that has a single value. docs/formats.md lists them. */
json_t *deployment_row(const serve_search *search, size_t index);
json_t *phase_rows(const serve_search *search, size_t index, model_phase phase);

void print_serve_tables(const serve_result *result);

/* A page_printer, whose context is the serve_result. */
void print_serve_page(FILE *out, const void *context);

#endif
