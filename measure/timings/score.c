#include "measure/timings/score.h"

#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/support/names.h"

#include <math.h>
#include <stdlib.h>

enum {
    MIN_TIMINGS_IN_RUN = 3,
    MANY_NODES = 4
};

const char *const grouping_words[] = {
    [SCORE_OVERALL] = "overall", [SCORE_BY_RUN] = "run",   [SCORE_BY_SYSTEM] = "system",
    [SCORE_BY_OP] = "op",        [SCORE_BY_BAND] = "band", [SCORE_BY_EVIDENCE] = "evidence",
    [SCORE_BY_KERNEL] = "kernel"};

typedef struct scored_timing {
    double signed_error;
    double high_over_low;
    unsigned groups[SCORE_GROUPING_COUNT]; /* the index of its group in each grouping */
    unsigned group;                        /* in the grouping by which the timings are sorted */
    int nodes;                             /* 0 if the row does not say */
    bool is_covered;
} scored_timing;

struct score {
    scored_timing *timings;
    size_t count;
    name_list runs;
    name_list systems;
    size_t *timings_in_run;
    score_grouping grouping; /* by which the timings are sorted */
};

typedef struct mean {
    double sum;
    size_t count;
} mean;

typedef struct error_means {
    mean absolute;
    mean with_sign;
    mean many_nodes;
    mean with_sign_across_nodes;
    mean band[BAND_COUNT];
} error_means;

size_band size_band_of(int64_t bytes)
{
    if (bytes <= 128 << 10)
        return BAND_SMALL;
    return bytes >= 64 << 20 ? BAND_LARGE : BAND_MIDDLE;
}

score *score_create(void)
{
    return allocate(1, sizeof(score));
}

void score_free(score *self)
{
    name_list_clear(&self->runs);
    name_list_clear(&self->systems);
    free(self->timings_in_run);
    free(self->timings);
    free(self);
}

/* Counts the row in its run, and returns the run's index. */
static unsigned count_in_run(score *self, const measurement *row)
{
    char unnamed[1024];
    if (!row->run[0])
        snprintf(unnamed, sizeof unnamed, "%s (%s)", row->file, row->system);
    size_t known = self->runs.count;
    size_t run = name_list_position(&self->runs, row->run[0] ? row->run : unnamed);
    if (run == known) {
        self->timings_in_run = grow(self->timings_in_run, known, sizeof *self->timings_in_run);
        self->timings_in_run[run] = 0;
    }
    self->timings_in_run[run]++;
    return (unsigned)run;
}

void score_add(score *self, const measurement *row, const model_prediction *prediction)
{
    self->timings = grow(self->timings, self->count, sizeof *self->timings);
    self->timings[self->count++] = (scored_timing){
        .signed_error = prediction->time_s / row->time_s - 1,
        .high_over_low = prediction->low_s > 0 ? prediction->high_s / prediction->low_s : 1,
        .groups = {[SCORE_BY_RUN] = count_in_run(self, row),
                   [SCORE_BY_SYSTEM] = (unsigned)name_list_position(&self->systems, row->system),
                   [SCORE_BY_OP] = row->query.op,
                   [SCORE_BY_BAND] = size_band_of(row->query.bytes),
                   [SCORE_BY_EVIDENCE] = prediction->evidence,
                   [SCORE_BY_KERNEL] = row->query.kernel},
        .nodes = row->query.nodes,
        .is_covered = prediction->low_s <= row->time_s && row->time_s <= prediction->high_s,
    };
}

static void mean_add(mean *self, double value)
{
    if (!isnan(value)) {
        self->sum += value;
        self->count++;
    }
}

static double mean_value(mean self)
{
    return self.count ? self.sum / (double)self.count : NAN;
}

static void add_run(error_means *over_runs, const scored_timing *timings, size_t count)
{
    error_means run = {0};
    for (size_t i = 0; i < count; i++) {
        mean_add(&run.absolute, fabs(timings[i].signed_error));
        mean_add(&run.with_sign, timings[i].signed_error);
        mean_add(&run.band[timings[i].groups[SCORE_BY_BAND]], fabs(timings[i].signed_error));
        if (timings[i].nodes >= MANY_NODES)
            mean_add(&run.many_nodes, fabs(timings[i].signed_error));
        if (timings[i].nodes > 1)
            mean_add(&run.with_sign_across_nodes, timings[i].signed_error);
    }
    mean_add(&over_runs->absolute, mean_value(run.absolute));
    mean_add(&over_runs->with_sign, mean_value(run.with_sign));
    mean_add(&over_runs->many_nodes, mean_value(run.many_nodes));
    mean_add(&over_runs->with_sign_across_nodes, mean_value(run.with_sign_across_nodes));
    for (int band = 0; band < BAND_COUNT; band++)
        mean_add(&over_runs->band[band], mean_value(run.band[band]));
}

/* `timings` are sorted by run. */
static void summarise_errors(const score *self, const scored_timing *timings,
                             score_summary *summary)
{
    error_means full_runs = {0};
    error_means short_runs = {0};
    for (size_t start = 0, end = 0; start < summary->timings; start = end) {
        unsigned run = timings[start].groups[SCORE_BY_RUN];
        while (end < summary->timings && timings[end].groups[SCORE_BY_RUN] == run)
            end++;
        size_t count = self->grouping == SCORE_BY_KERNEL ? end - start : self->timings_in_run[run];
        add_run(count >= MIN_TIMINGS_IN_RUN ? &full_runs : &short_runs, timings + start,
                end - start);
    }
    summary->runs = full_runs.absolute.count;
    const error_means *means = summary->runs ? &full_runs : &short_runs;
    summary->mean_error = mean_value(means->absolute);
    summary->bias = mean_value(means->with_sign);
    summary->many_nodes_error = mean_value(means->many_nodes);
    summary->bias_across_nodes = mean_value(means->with_sign_across_nodes);
    for (int band = 0; band < BAND_COUNT; band++)
        summary->band_error[band] = mean_value(means->band[band]);
}

static score_summary summarise(const score *self, const char *name, scored_timing *timings,
                               size_t count)
{
    score_summary summary = {.name = name, .timings = count, .worst_error = NAN};
    summarise_errors(self, timings, &summary);
    mean coverage = {0};
    double *widths = allocate(count, sizeof *widths);
    for (size_t i = 0; i < count; i++) {
        mean_add(&coverage, timings[i].is_covered);
        summary.worst_error = fmax(summary.worst_error, fabs(timings[i].signed_error));
        widths[i] = timings[i].high_over_low;
    }
    summary.coverage = mean_value(coverage);
    summary.median_high_over_low = median(widths, count);
    free(widths);
    return summary;
}

static int by_group_and_run(const void *left, const void *right)
{
    const scored_timing *a = left;
    const scored_timing *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (int)a->groups[SCORE_BY_RUN] - (int)b->groups[SCORE_BY_RUN];
}

static void sort_into_groups(score *self, score_grouping grouping)
{
    self->grouping = grouping;
    for (size_t i = 0; i < self->count; i++)
        self->timings[i].group = self->timings[i].groups[grouping];
    if (self->count > 0)
        qsort(self->timings, self->count, sizeof *self->timings, by_group_and_run);
}

static const char *group_name(const score *self, score_grouping grouping, unsigned group)
{
    static const char *const band_words[] = {
        [BAND_SMALL] = "small", [BAND_MIDDLE] = "middle", [BAND_LARGE] = "large"};
    switch (grouping) {
    case SCORE_BY_RUN:
        return self->runs.names[group];
    case SCORE_BY_SYSTEM:
        return self->systems.names[group];
    case SCORE_BY_OP:
        return model_word(MODEL_WORDS_OP, (int)group);
    case SCORE_BY_BAND:
        return band_words[group];
    case SCORE_BY_EVIDENCE:
        return model_word(MODEL_WORDS_EVIDENCE, (int)group);
    case SCORE_BY_KERNEL:
        return model_word(MODEL_WORDS_KERNEL, (int)group);
    case SCORE_OVERALL:
    case SCORE_GROUPING_COUNT:
        break;
    }
    return "all";
}

bool score_has_kernels(const score *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->timings[i].groups[SCORE_BY_KERNEL])
            return true;
    return false;
}

score_summary score_overall(score *self)
{
    sort_into_groups(self, SCORE_OVERALL);
    return summarise(self, "all", self->timings, self->count);
}

score_summary *score_groups(score *self, score_grouping grouping, size_t *count)
{
    sort_into_groups(self, grouping);
    score_summary *summaries = NULL;
    *count = 0;
    for (size_t start = 0, end = 0; start < self->count; start = end) {
        unsigned group = self->timings[start].group;
        while (end < self->count && self->timings[end].group == group)
            end++;
        summaries = grow(summaries, *count, sizeof *summaries);
        summaries[(*count)++] =
            summarise(self, group_name(self, grouping, group), self->timings + start, end - start);
    }
    return summaries;
}
