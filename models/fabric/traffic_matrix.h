/* An all-to-all whose pairs exchange different amounts. */
#ifndef MODELS_TRAFFIC_MATRIX_H
#define MODELS_TRAFFIC_MATRIX_H

#include "view.h"

typedef struct traffic_matrix {
    const double *weights;   /* ranks x ranks, a row for each sender; not all zero */
    const int *accelerators; /* of each rank */
    double *scratch;         /* room for 2 x ranks */
} traffic_matrix;

/* Replaces the view's even all-to-all traffic and loads with the matrix's. */
void view_apply_traffic(view *group, const fabric *system, const placement *placed,
                        const traffic_matrix *matrix);

#endif
