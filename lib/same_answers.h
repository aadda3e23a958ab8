/* Whether two systems give the same answers, judged on groups that reach every tier and rule. */
#ifndef LIB_SAME_ANSWERS_H
#define LIB_SAME_ANSWERS_H

#include <flitwise/model.h>

typedef struct system_pair {
    const model_system *first;
    const model_system *second;
    unsigned algorithms;     /* a bit for each algorithm_id whose costs may differ */
    model_kernel kernel;     /* the only one whose costs may differ; 0 if any may */
    bool is_about_intervals; /* if not, kernels' bounds are ignored, as any line rate moves them */
} system_pair;

/* Compares each operation, also with each of those algorithms and each protocol forced. */
bool same_answers(const system_pair *pair);

/* The same for the groups on each side of a limit that counts ranks or nodes. */
bool same_answers_near(const system_pair *pair, int limit);

#endif
