/* An all-to-all whose pairs exchange different amounts. */
#ifndef MODELS_FABRIC_TRAFFIC_MATRIX_H
#define MODELS_FABRIC_TRAFFIC_MATRIX_H

#include "group_links.h"

typedef struct traffic_matrix {
    const double *weights;   /* ranks x ranks, a row for each sender; not all zero */
    const int *accelerators; /* of each rank */
    double *scratch;         /* room for 2 x ranks */
} traffic_matrix;

/* Replaces the group's even all-to-all traffic and loads with the matrix's. */
void group_links_apply_traffic(group_links *group, const fabric *system, const placement *placed,
                               const traffic_matrix *matrix);

#endif
