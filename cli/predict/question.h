/* What the flags of `predict` ask. Each function here ends the program if they are wrong. */
#ifndef FLITWISE_CLI_QUESTION_H
#define FLITWISE_CLI_QUESTION_H

#include "models/collective/kernel.h"
#include "request/request.h"

enum {
    MAX_SIZES = 64 /* more than the doublings from 1 to MODEL_MAX_BYTES */
};

/* One collective, for one or more numbers of ranks, systems, kernels and sizes. */
typedef struct question {
    request flags;
    model_query query;           /* its `ranks` is group_sizes[0] */
    int group_sizes[MAX_COUNTS]; /* the values of --ranks */
    size_t group_count;
    model_kernel kernels[KERNEL_COUNT]; /* the values of --kernel */
    size_t kernel_count;
    int *accelerators; /* from --rank-list, or NULL */
    double *traffic;   /* the matrix of --traffic, or NULL */
    int64_t sizes_bytes[MAX_SIZES];
    size_t size_count;
    int64_t max_bytes; /* where the sweep was asked to end */
} question;

/* With --batch, only `flags` is set. */
void question_parse(question *self, int argc, char **argv);

#endif
