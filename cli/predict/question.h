/* What the flags of predict ask. */
#ifndef FLITWISE_CLI_QUESTION_H
#define FLITWISE_CLI_QUESTION_H

#include "predict_flags.h"

enum {
    MAX_GROUPS = 64
};

/* A group at one or more counts of ranks, over sizes from min_bytes to max_bytes. */
typedef struct question {
    model_query query;           /* with the first of the counts */
    int group_sizes[MAX_GROUPS]; /* in ranks */
    size_t group_count;
    int *accelerators; /* NULL, or as in model_members, like `traffic` */
    double *traffic;
    int64_t min_bytes;
    int64_t max_bytes;
    int step_factor;
} question;

/* Clear the question whether or not this succeeds. */
bool question_from_flags(question *self, const predict_flags *flags, model_error *error);
void question_clear(question *self);

#endif
