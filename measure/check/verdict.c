#include "measure/check/verdict.h"

#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/support/units.h"
#include "measure/systems/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const health_words[] = {"healthy", "degraded", "unknown"};

/* A link's figure is a mean over many copies of the same thing, so one is enough. */
enum {
    LEAST_COLLECTIVE_TIMINGS = 3
};

/* A tenth of healthy timings lie above the interval, so the limit is several of its widths, and
 * more where many curves each have a chance to pass it. A tight calibration must still allow for
 * another day, and a loose model must not excuse everything. */
static const double LIMIT_IN_WIDTHS = 3.5;
static const double WIDTHS_PER_DOUBLING_OF_CURVES = 0.25;
static const double LOWEST_LIMIT = 1.2;
static const double HIGHEST_LIMIT = 2.5;
static const double LEAST_SLOW = 1.1;

/* A size shows the bandwidth if it attains this share of the most that any does. */
static const double LEAST_SHARE_OF_PLATEAU = 0.6;

/* Data sheets give a link's rate closely, and its latency without the cost of starting a copy. */
static const double LINK_TRANSFER_LIMIT = 1.5;
static const double LINK_LATENCY_LIMIT = 10;

typedef struct comparison {
    double slowdown;
    double limit;
    double usual; /* the top of the interval */
    int stretch;
    bool shows_bandwidth;
} comparison;

/* The outermost that carries any bytes. */
static int crossed_tier(const model_prediction *prediction)
{
    int tier = MODEL_MAX_TIERS - 1;
    while (tier > 0 && prediction->tier_bytes[tier] == 0)
        tier--;
    return tier;
}

static double link_latency_limit(const model_system *system, int tier_index)
{
    model_tier tier = MODEL_TIER_INIT;
    model_parameter latency = MODEL_PARAMETER_INIT;
    char name[128];
    model_system_tier(system, tier_index, &tier, NULL);
    snprintf(name, sizeof name, "tiers.%s.link.latency", tier.name);
    model_system_find_parameter(system, name, &latency, NULL);
    /* Only RDMA fits a latency, so only the network's has been measured by the same means. */
    bool is_measured = latency.standing == MODEL_STANDING_FITTED && tier.accelerators == 0;
    return is_measured ? LINK_TRANSFER_LIMIT : LINK_LATENCY_LIMIT;
}

static comparison compare(const model_system *system, const sample *item, double widths)
{
    model_prediction expected = MODEL_PREDICTION_INIT;
    model_predict(system, &item->timing.query, &expected);
    double latency_share =
        item->timing.mode == MODE_SINGLE ? expected.latency_s / expected.time_s : 0;
    double limit =
        sample_is_link(item)
            ? LINK_TRANSFER_LIMIT +
                  (link_latency_limit(system, crossed_tier(&expected)) - LINK_TRANSFER_LIMIT) *
                      latency_share
            : fmin(fmax(1 + widths * (expected.high_s / expected.time_s - 1), LOWEST_LIMIT),
                   HIGHEST_LIMIT);
    sample longest = *item;
    longest.timing.query.bytes = MODEL_MAX_BYTES;
    double plateau_s = sample_time_s(system, &longest) * (double)item->timing.query.bytes /
                       (double)MODEL_MAX_BYTES;
    return (comparison){exp(sample_excess(system, item)), limit,
                        sample_is_link(item) ? limit
                                             : fmax(expected.high_s / expected.time_s, LEAST_SLOW),
                        latency_share > 0.5 ? STRETCH_LATENCY : STRETCH_TRANSFER,
                        plateau_s >= LEAST_SHARE_OF_PLATEAU * sample_time_s(system, item)};
}

static stretch judge_stretch(const comparison *compared, size_t count, int which, size_t least)
{
    double *slowdowns = allocate(count, sizeof *slowdowns);
    double *over_limit = allocate(count, sizeof *over_limit);
    stretch result = {0};
    size_t slow = 0;
    for (size_t i = 0; i < count; i++) {
        slowdowns[result.timings] = compared[i].slowdown;
        over_limit[result.timings] = compared[i].slowdown / compared[i].limit;
        bool is_top = i + least >= count && compared[i].stretch == STRETCH_TRANSFER;
        bool belongs =
            which == STRETCH_TOP ? is_top : which == STRETCH_WHOLE || which == compared[i].stretch;
        result.timings += belongs;
        slow += belongs && compared[i].slowdown > compared[i].usual;
    }
    if (result.timings >= least) {
        result.is_slow = 2 * slow > result.timings;
        result.slowdown = median(slowdowns, result.timings);
        result.limit = result.slowdown / median(over_limit, result.timings);
    } else {
        result.timings = 0;
    }
    free(slowdowns);
    free(over_limit);
    return result;
}

/* Most faults cost bandwidth, so a curve that never reaches it cannot be called healthy. */
static void add_curve(verdict *self, const model_system *system, sample_span samples,
                      bool is_pooled)
{
    comparison *compared = allocate(samples.count, sizeof *compared);
    curve_verdict curve = {samples, is_pooled, .health = HEALTH_UNKNOWN};
    size_t least = sample_is_link(samples.items) ? 1 : LEAST_COLLECTIVE_TIMINGS;
    for (size_t i = 0; i < samples.count; i++) {
        compared[i] = compare(system, &samples.items[i], self->limit_in_widths);
        curve.hides_doubt |= samples.count < least && compared[i].slowdown > compared[i].limit;
        if (compared[i].shows_bandwidth && samples.count >= least)
            curve.health = HEALTH_HEALTHY;
    }
    for (int which = 0; which < STRETCH_COUNT; which++) {
        stretch judged = curve.stretches[which] =
            judge_stretch(compared, samples.count, which, least);
        curve.is_slow |= judged.is_slow || judged.slowdown > judged.limit;
        if (judged.slowdown > judged.limit)
            curve.health = HEALTH_DEGRADED;
    }
    free(compared);
    if (self->lacks_norm && !sample_is_link(samples.items)) {
        curve.health = HEALTH_UNKNOWN;
        curve.is_slow = curve.hides_doubt = false;
    }
    self->curves = grow(self->curves, self->curve_count, sizeof curve);
    self->curves[self->curve_count++] = curve;
    if (self->health != HEALTH_DEGRADED && curve.health != HEALTH_UNKNOWN)
        self->health = curve.health;
    if (self->health == HEALTH_HEALTHY && curve.hides_doubt)
        self->health = HEALTH_UNKNOWN; /* only the pooled curve can, and it comes last */
}

static double limit_in_widths(sample_span sorted)
{
    double curves = 1;
    for (size_t i = 1; i < sorted.count; i++)
        curves += !samples_share_curve(&sorted.items[i - 1], &sorted.items[i]);
    return LIMIT_IN_WIDTHS + WIDTHS_PER_DOUBLING_OF_CURVES * log2(curves);
}

/* Healthy hosts differ tenfold under MPI, so only an earlier calibration is a norm for one. */
static bool lacks_norm(const model_system *system)
{
    return layer_of_system(system) == LAYER_MPI &&
           strcmp(parameter_given_text(system, "evidence.basis"), "specification") == 0;
}

verdict verdict_reach(const model_system *system, evidence timings)
{
    verdict self = {HEALTH_UNKNOWN, limit_in_widths(timings.collectives), lacks_norm(system),
                    .pooled.items = allocate(timings.all.count + 1, sizeof(sample))};
    model_system *bare = system_without_software(system);
    for (size_t first = 0; first < timings.all.count;) {
        sample_span curve = curve_at(timings.all, first, true);
        first += curve.count;
        if (sample_is_link(curve.items) || curve.count >= LEAST_COLLECTIVE_TIMINGS)
            add_curve(&self, sample_is_link(curve.items) ? bare : system, curve, false);
        else
            for (size_t i = 0; i < curve.count; i++)
                self.pooled.items[self.pooled.count++] = curve.items[i];
    }
    if (self.pooled.count > 0)
        add_curve(&self, system, self.pooled, true);
    model_system_close(bare);
    return self;
}

void verdict_free(verdict *self)
{
    free(self->curves);
    free(self->pooled.items);
}

bool verdict_has_slow_curve(const verdict *self)
{
    for (size_t i = 0; i < self->curve_count; i++)
        if (self->curves[i].is_slow)
            return true;
    return false;
}

curve_label curve_verdict_label(const curve_verdict *curve)
{
    const sample *first = curve->samples.items;
    const measurement *timing = &first->timing;
    const model_query *query = &timing->query;
    curve_label label = {"the scattered timings"};
    if (sample_is_host_copy(first))
        snprintf(label.text, sizeof label.text, "cuda %s on %d", memory_words[timing->memory],
                 query->source);
    else if (timing->layer == LAYER_CUDA)
        snprintf(label.text, sizeof label.text, "cuda %s from %d to %d", mode_words[timing->mode],
                 query->source,
                 query->source || query->destination ? query->destination : query->ranks - 1);
    else if (timing->layer == LAYER_VERBS)
        snprintf(label.text, sizeof label.text, "verbs %s", mode_words[timing->mode]);
    else if (!curve->is_pooled)
        snprintf(label.text, sizeof label.text, "%s%s%s on %s over %s",
                 query->algorithm ? model_word(MODEL_WORDS_ALGORITHM, query->algorithm) : "",
                 query->algorithm ? " " : "", model_word(MODEL_WORDS_OP, query->op),
                 count_text(query->ranks, "rank").text, count_text(first->nodes, "node").text);
    return label;
}

static void print_worst(const verdict *self, FILE *out)
{
    static const char *const places[] = {" at small sizes", " at large sizes",
                                         " at the largest sizes", ""};
    const curve_verdict *worst_curve = self->curves;
    int worst_stretch = 0;
    double worst = 0;
    size_t degraded = 0;
    for (const curve_verdict *curve = self->curves; curve < self->curves + self->curve_count;
         curve++) {
        degraded += curve->health == HEALTH_DEGRADED;
        for (int which = 0; which < STRETCH_COUNT; which++) {
            stretch judged = curve->stretches[which];
            if (curve->health == HEALTH_DEGRADED && judged.slowdown > worst) {
                worst = judged.slowdown;
                worst_curve = curve;
                worst_stretch = which;
            }
        }
    }
    fprintf(out, "degraded, on %zu of %s. At worst, %s takes %.1f times as long as expected%s.\n",
            degraded, count_text((double)self->curve_count, "curve").text,
            curve_verdict_label(worst_curve).text, worst, places[worst_stretch]);
}

static void print_healthy(const verdict *self, FILE *out)
{
    size_t unjudged = 0;
    for (size_t i = 0; i < self->curve_count; i++)
        unjudged += self->curves[i].health == HEALTH_UNKNOWN ? self->curves[i].samples.count : 0;
    fputs(verdict_has_slow_curve(self) ? "healthy, though in part slower than usual." : "healthy.",
          out);
    if (unjudged > 0)
        fprintf(out, " %s: %s.",
                self->lacks_norm ? "Without a norm to judge by" : "Too few or too small to judge",
                count_text((double)unjudged, "timing").text);
    fputc('\n', out);
}

void verdict_print_sentence(const verdict *self, FILE *out)
{
    if (self->health == HEALTH_DEGRADED)
        print_worst(self, out);
    else if (self->health == HEALTH_HEALTHY)
        print_healthy(self, out);
    else if (self->curve_count == 0)
        fputs("too little data to say: every timing was left out, for the reasons given.\n", out);
    else if (self->lacks_norm && !sample_is_link(self->curves->samples.items))
        fputs("too little data to say. No preset knows what is normal for MPI on a host; check "
              "later runs against a fitted system.\n",
              out);
    else if (self->curves[self->curve_count - 1].hides_doubt)
        fputs("too little data to say. A group with only one or two timings is slow; sweep its "
              "sizes.\n",
              out);
    else
        fputs("too little data to say. It takes three timings, and sizes at which bandwidth "
              "matters; sweep up to 1 GiB or more.\n",
              out);
}
