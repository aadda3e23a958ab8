/* Reads a group's mesh, rank list or all-to-all matrix. A wrong one ends the program. */
#ifndef FLITWISE_CLI_MEMBERS_H
#define FLITWISE_CLI_MEMBERS_H

#include <flitwise/model.h>

/* Reads --mesh dp=4,tp=8 --dimension dp into the ranks, the stride and, unless set, the siblings.
 */
void mesh_parse(const char *mesh, const char *dimensions, model_query *query);

/* These fill an array that the caller frees, and return the number of ranks. A list is such as
 * "0-3,8,16-64:8". A matrix is a square CSV file of weights, with a row for each sender. */
int rank_list_parse(const char *text, int **accelerators);
int traffic_matrix_read(const char *path, double **weights);

#endif
