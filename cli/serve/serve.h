/* The layouts that `flitwise serve` has found, and the ways to print them. */
#ifndef FLITWISE_CLI_SERVE_H
#define FLITWISE_CLI_SERVE_H

#include "ranking/ranking.h"

typedef struct served {
    model_service service; /* with its defaults filled in */
    model_deployment layout;
    model_serving serving;
} served;

served served_at(const search *found, size_t index);

/* A layout, with the fields that docs/formats.md lists. */
json_t *serve_layout_json(const search *found, size_t index, bool explains);

void print_serve_tables(const ranking *self);
void print_serve_page(FILE *out, const void *context);

#endif
