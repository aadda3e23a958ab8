/* Printing deployments. Each format starts from JSON rows, whose fields docs/formats.md lists. */
#ifndef FLITWISE_CLI_SERVE_OUTPUT_H
#define FLITWISE_CLI_SERVE_OUTPUT_H

#include "ranking/output.h"
#include "serve_result.h"

/* One row, with every field that has a single value. */
json_t *deployment_row(const system_serving *found, size_t index);

json_t *phase_rows(const system_serving *found, size_t index, model_phase phase);

/* Such as "4 x tp 2", or "1 x tp 8 -> 3 x dp 8 ep 8" with a prefill pool. */
model_error deployment_text(const model_deployment *layout);

/* All that --format json prints. `explains` adds each deployment's collectives. */
json_t *serve_document(const serve_result *result, bool explains);

void print_serve_csv(const serve_result *result);

/* Prints tables for people. `explains` adds the collectives of each system's best deployment. */
void print_serve_tables(const serve_result *result, bool explains);

/* Sentences on a system's best deployment, one on each line. `context` is its system_serving. */
void print_best_in_words(FILE *out, const void *context);

/* Writes the HTML page of --report. */
bool serve_page_write(const char *path, const serve_result *result, model_error *error);

#endif
