/* The state of a search, and its inner loops: the variants of one tp, pp, cp and ep. */
#ifndef LIB_PLAN_VARIANTS_H
#define LIB_PLAN_VARIANTS_H

#include "framework_rules.h"
#include "models/training/mesh.h"
#include "models/training/stages.h"
#include "ranking.h"

enum {
    MAX_DIVISORS = 512, /* no number up to 2^24 has more */
    /* How far into the loops a layout came before it failed. The deepest failure explains the most.
     * 1 to 3 are the loops over pp, tp and ep. */
    DEPTH_SYSTEM = 4 /* it keeps every rule, but the system cannot run one of its calls */
};

typedef struct choices {
    int count;
    int values[MAX_DIVISORS];
} choices;

/* One way to deal the layers out to the pipeline's ranks, and the schedules that go with it. */
typedef struct split_choice {
    stage_list stages;
    unsigned schedules;
} split_choice;

typedef struct search {
    const training_job *job;
    model_layout given;
    bool is_given_in_full;
    bool ranks_variants; /* false keeps only the best layout for each tp, pp, cp and ep */
    ranking *found;
    bool out_of_memory;

    rule_set waived; /* the framework's rules that a layout may break */
    rule_set broken; /* those that any layout so far has broken */

    choices tp, pp, cp, ep, micro_batch; /* the values to try */
    split_choice *splits;                /* for the current pp */
    int split_count;
    device_mesh mesh;
    ranked_layout to_beat; /* the best with the current degrees, or the ranking's threshold */
    bool found_better;     /* `to_beat` is a layout with the current degrees */

    /* The layout that came nearest to being possible, in case none is. */
    model_layout failed;
    int failed_depth;
} search;

void remember_failure(search *self, const model_layout *layout, int depth);

/* Whether the layout, whose later fields may be open, breaks only rules that are waived. */
bool framework_runs(search *self, const model_layout *layout);

/* Ranks the best choice of all other fields for a checked layout's tp, pp, cp and ep. */
void search_variants(search *self, model_layout layout);

#endif
