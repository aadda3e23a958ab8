#include "measure/check/causes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void diagnosis_add_cause(diagnosis *self, cause found)
{
    cause *listed = self->causes;
    while (listed < self->causes + self->cause_count &&
           strcmp(listed->what->key, found.what->key) != 0)
        listed++;
    if (listed == self->causes + self->cause_count) {
        self->causes[self->cause_count++] = found;
    } else if (found.score < listed->score) {
        found.residual = isnan(found.residual) ? listed->residual : found.residual;
        *listed = found;
    }
}

static int by_score(const void *first, const void *second)
{
    const cause *left = first;
    const cause *right = second;
    if (left->score != right->score)
        return left->score < right->score ? -1 : 1;
    return (left->what > right->what) - (left->what < right->what);
}

void diagnosis_sort_causes(diagnosis *self)
{
    qsort(self->causes, self->cause_count, sizeof(cause), by_score);
}
