/* What the flags of predict ask. */
#ifndef FLITWISE_CLI_QUESTION_H
#define FLITWISE_CLI_QUESTION_H

#include "models/collective/kernel.h"
#include "predict_flags.h"

enum {
    MAX_GROUPS = 64
};

/* One collective, for one or more numbers of ranks and kernels, at sizes from min_bytes to
 * max_bytes. */
typedef struct question {
    model_query query;           /* its `ranks` is group_sizes[0] */
    int group_sizes[MAX_GROUPS]; /* the values of --ranks */
    size_t group_count;
    model_kernel kernels[KERNEL_COUNT]; /* the values of --kernel */
    size_t kernel_count;
    int *accelerators; /* from --rank-list, or NULL */
    double *traffic;   /* the matrix of --traffic, or NULL */
    int64_t min_bytes;
    int64_t max_bytes;
    int step_factor;
} question;

/* Call question_clear() afterwards, even if this fails. */
bool question_from_flags(question *self, const predict_flags *flags, model_error *error);
void question_clear(question *self);

#endif
