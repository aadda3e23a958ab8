/* The state of a search, and its inner loops: the variants of one tp, pp, cp and ep. */
#ifndef LIB_PLAN_VARIANTS_H
#define LIB_PLAN_VARIANTS_H

#include "framework_rules.h"
#include "plan.h"

enum {
    MAX_CHOICES = 512 /* no number up to 2^24 has as many divisors */
};

/* One way to deal the layers out to the pipeline's ranks, and the schedules that go with it. */
typedef struct split_choice {
    stage_list stages;
    unsigned schedules;
} split_choice;

typedef struct search {
    const training_job *job;
    model_layout given;
    bool
        is_given_in_full; /* the caller means one layout, so its other fields take their defaults */
    bool ranks_variants;  /* false keeps only the best layout for each tp, pp, cp and ep */
    ranking *found;
    score to_beat;   /* the ranking's threshold, or the best with the current degrees */
    rule_set waived; /* the framework's rules that a layout may break */
    rule_set broken; /* those that any layout so far has broken */

    /* In case no layout is possible: why the one that came furthest into the loops was not. */
    int failed_depth;
    model_status status;
    model_error failure;

    /* The values to try. Each list ends with 0. */
    int tp[MAX_CHOICES], pp[MAX_CHOICES], cp[MAX_CHOICES], ep[MAX_CHOICES];
    int micro_batch[MAX_CHOICES];
    size_t combinations; /* of those that keep the rules */
    training_step step;
    double min_bubble_batches; /* the least of any schedule of any of the splits */
    int split_count;
    split_choice splits[]; /* for the current pp */
} search;

/* Whether the layout, whose later fields may be open, breaks only rules that are waived. */
bool framework_runs(search *self, const model_layout *layout);

/* Ranks the best choice of all other fields for a checked layout's tp, pp, cp and ep. */
void search_variants(search *self, model_layout layout);

#endif
