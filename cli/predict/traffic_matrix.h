/* The file of --traffic: a square CSV matrix of weights, with a row for each sender. */
#ifndef FLITWISE_CLI_TRAFFIC_MATRIX_H
#define FLITWISE_CLI_TRAFFIC_MATRIX_H

/* Allocates the weights, row by row, and returns the number of ranks. A bad file ends the
 * program. */
int traffic_matrix_read(const char *path, double **weights);

#endif
