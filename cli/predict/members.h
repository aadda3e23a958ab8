/* A group's mesh, rank list and all-to-all matrix, as the command line gives them. */
#ifndef FLITWISE_CLI_MEMBERS_H
#define FLITWISE_CLI_MEMBERS_H

#include <flitwise/model.h>

/* Reads --mesh and --dimension into the query's ranks, stride and, unless it is set, siblings. */
bool mesh_parse(const char *mesh_text, const char *dimensions, model_query *query,
                model_error *error);

/* Reads a list such as "0-3,8,16-64:8" into an array that the caller frees, even on failure. */
bool rank_list_parse(const char *text, int **accelerators, int *count, model_error *error);

/* Reads a square CSV of weights, a row for each sender. The caller frees it, even on failure. */
bool traffic_matrix_read(const char *path, double **weights, int *ranks, model_error *error);

#endif
