#include "measure/check/verdict.h"

#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const health_words[] = {
    [HEALTH_HEALTHY] = "healthy", [HEALTH_DEGRADED] = "degraded", [HEALTH_UNKNOWN] = "unknown"};

/* The timings needed to judge a collective's latency. Its bandwidth, or a link, needs one. */
static const size_t MIN_COLLECTIVE_TIMINGS = 3;

/* A curve is degraded if measured / predicted exceeds a limit. A tenth of healthy timings lie above
 * the 80% interval, so the limit is several interval widths, and more if there are many curves. It
 * is clamped, since a narrow interval must allow for drift and a wide one must not hide faults. */
static const double LIMIT_IN_WIDTHS = 3.5;
static const double WIDTHS_PER_DOUBLING_OF_CURVES = 0.45;
static const double MIN_LIMIT = 1.2;
static const double MAX_LIMIT = 2.5;

/* Short of its limit a curve is slow, and a fault that fits it makes it degraded. Some count of
 * NICs fits almost any gap, so a curve just above the interval is not yet slow. */
static const double SLOW_IN_WIDTHS = 1.5;
static const double MIN_SLOWDOWN = 1.1; /* a smaller slowdown is never called slow */

/* A send across the network runs on so few channels that their count, which varies with NCCL's
 * release and the job's size, can halve it. Its interval counts this many times. */
static const double NETWORK_SEND_WIDTHS = 1.6;

/* Plugins, tuners and distance make latency differ severalfold between healthy clusters, and files
 * do not show them. So on a guessed system, a small size's limit is this many times as high. */
static const double GUESSED_LATENCY_FACTOR = 3.5;

/* Ordinary networks are a factor of 2 apart, so only nearly that gap to a guessed one counts. */
static const double GUESSED_NETWORK_LIMIT = 1.75;
static const double GUESSED_NETWORK_SLOW = 1.65;

/* Limits for links. Data sheets give the rate closely, but a latency that omits start-up costs. */
static const double LINK_TRANSFER_LIMIT = 1.5;
static const double LINK_LATENCY_LIMIT = 10;

/* A healthy port comes near a standard rate. One far from all may be a faster port at fault. */
static const double GUESSED_PORT_LIMIT = 1.3;

/* One timing against its prediction. The first three are ratios to the predicted time. */
typedef struct comparison {
    double slowdown;
    double limit;      /* above this the timing is degraded */
    double slow_above; /* above this the timing is slow, but not yet degraded */
    bool is_latency_bound;
} comparison;

static double link_latency_limit(const model_system *system, const model_prediction *prediction)
{
    int tier = MODEL_MAX_TIERS - 1;
    while (tier > 0 && prediction->tier_bytes[tier] == 0)
        tier--; /* to the outermost that carries any bytes */
    /* Only the network's latency is ever fitted to link timings, which come from RDMA. */
    bool is_measured = link_parameter(system, tier, "latency").standing == MODEL_STANDING_FITTED &&
                       tier_at(system, tier).accelerators == 0;
    return is_measured ? LINK_TRANSFER_LIMIT : LINK_LATENCY_LIMIT;
}

static comparison compare(const model_system *system, const sample *item, double widths)
{
    model_prediction expected = sample_prediction(system, item);
    double slowdown = exp(sample_residual(system, item));
    double latency_share =
        item->timing.mode == MODE_SINGLE ? expected.latency_s / expected.time_s : 0;
    bool crosses_guess = item->has_guessed_network && item->crosses_network;
    if (sample_is_link(item)) {
        double limit = crosses_guess ? GUESSED_PORT_LIMIT : LINK_TRANSFER_LIMIT;
        limit += (link_latency_limit(system, &expected) - limit) * latency_share;
        return (comparison){slowdown, limit, limit, latency_share > 0.5};
    }
    double width = expected.high_s / expected.time_s - 1;
    if (item->timing.query.op == MODEL_SENDRECV && item->crosses_network)
        width *= NETWORK_SEND_WIDTHS;
    double leeway = item->has_guessed_system ? 1 + (GUESSED_LATENCY_FACTOR - 1) * latency_share : 1;
    double limit = leeway * fmin(fmax(1 + widths * width, MIN_LIMIT), MAX_LIMIT);
    double slow_above = leeway * fmax(1 + SLOW_IN_WIDTHS * width, MIN_SLOWDOWN);
    if (crosses_guess) {
        limit = fmax(limit, GUESSED_NETWORK_LIMIT);
        slow_above = fmax(slow_above, GUESSED_NETWORK_SLOW);
    }
    return (comparison){slowdown, limit, slow_above, latency_share > 0.5};
}

static void judge_range(curve_verdict *curve, const comparison *compared, int range,
                        size_t min_timings)
{
    size_t count = curve->samples.count;
    if (range != RANGE_LATENCY && count < min_timings && !compared[count - 1].is_latency_bound)
        min_timings = 1;
    double *slowdowns = allocate(count, sizeof *slowdowns);
    double *over_limit = allocate(count, sizeof *over_limit);
    size_t timings = 0;
    size_t slow = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_in =
            compared[i].is_latency_bound
                ? range == RANGE_LATENCY
                : range == RANGE_TRANSFER || (range == RANGE_TOP && i + min_timings >= count);
        if (!is_in && range != RANGE_WHOLE)
            continue;
        slowdowns[timings] = compared[i].slowdown;
        over_limit[timings++] = compared[i].slowdown / compared[i].limit;
        slow += compared[i].slowdown > compared[i].slow_above;
    }
    bool is_judged = timings >= min_timings;
    curve->slowdowns[range] = is_judged ? median(slowdowns, timings) : NAN;
    if (is_judged && median(over_limit, timings) > 1)
        curve->health = HEALTH_DEGRADED;
    curve->is_slow |= curve->health == HEALTH_DEGRADED || (is_judged && 2 * slow > timings);
    free(slowdowns);
    free(over_limit);
}

/* Most faults cost bandwidth, so a curve that never reaches it cannot be called healthy. */
static void add_curve(verdict *self, const model_system *system, sample_span samples, double widths,
                      bool is_pooled)
{
    comparison *compared = allocate(samples.count, sizeof *compared);
    curve_verdict curve = {samples, is_pooled, &samples.items[samples.count - 1],
                           .health = HEALTH_UNKNOWN};
    curve.expected_bytes_per_s = sample_bus_bytes(curve.last) / sample_time_s(system, curve.last);
    size_t min_timings = sample_is_link(samples.items) ? 1 : MIN_COLLECTIVE_TIMINGS;
    for (size_t i = 0; i < samples.count; i++) {
        compared[i] = compare(system, &samples.items[i], widths);
        curve.has_unjudged_outlier |=
            is_pooled && samples.count < min_timings && compared[i].slowdown > compared[i].limit;
        if (sample_shows_bandwidth(system, &samples.items[i]))
            curve.health = HEALTH_HEALTHY;
    }
    for (int range = 0; range < RANGE_COUNT; range++)
        judge_range(&curve, compared, range, min_timings);
    free(compared);
    if (self->lacks_baseline && !sample_is_link(samples.items)) {
        curve.health = HEALTH_UNKNOWN;
        curve.is_slow = curve.has_unjudged_outlier = false;
    }
    self->curves[self->curve_count++] = curve;
    self->has_slow_curve |= curve.is_slow;
    if (self->health != HEALTH_DEGRADED && curve.health != HEALTH_UNKNOWN)
        self->health = curve.health;
    /* Only the pooled curve can be too short to judge, and no later curve overwrites this. */
    if (self->health == HEALTH_HEALTHY && curve.has_unjudged_outlier)
        self->health = HEALTH_UNKNOWN;
}

/* A curve is degraded above a slowdown of 1 + this x (high_s / time_s - 1). */
static double limit_in_widths(sample_span sorted)
{
    double curves = 0;
    for (sample_span curve = {0}; next_curve(sorted, &curve);)
        curves++;
    return LIMIT_IN_WIDTHS + WIDTHS_PER_DOUBLING_OF_CURVES * log2(fmax(curves, 1));
}

/* Healthy hosts differ tenfold under MPI, so only an earlier calibration says what is normal. */
static bool lacks_baseline(const model_system *system)
{
    return layer_of_system(system) == LAYER_MPI &&
           strcmp(parameter_named(system, "evidence.basis").text, "specification") == 0;
}

verdict judge_timings(const model_system *system, sample_set timings)
{
    double widths = limit_in_widths(timings.collectives);
    verdict self = {HEALTH_UNKNOWN, .lacks_baseline = lacks_baseline(system),
                    .curves = allocate(timings.all.count + 1, sizeof(curve_verdict)),
                    .pooled.items = allocate(timings.all.count + 1, sizeof(sample)),
                    .causes = allocate(known_fault_count, sizeof(cause))};
    model_system *hardware_only = system_without_software(system);
    for (sample_span curve = {0}; next_sweep(timings.all, &curve);) {
        if (sample_is_link(curve.items) || curve.count >= MIN_COLLECTIVE_TIMINGS ||
            sample_shows_bandwidth(system, &curve.items[curve.count - 1]))
            add_curve(&self, sample_is_link(curve.items) ? hardware_only : system, curve, widths,
                      false);
        else
            for (size_t i = 0; i < curve.count; i++)
                self.pooled.items[self.pooled.count++] = curve.items[i];
    }
    if (self.pooled.count > 0)
        add_curve(&self, system, self.pooled, widths, true);
    model_system_close(hardware_only);
    return self;
}

void verdict_free(verdict *self)
{
    free(self->curves);
    free(self->pooled.items);
    free(self->causes);
}

/* ---- The verdict in words ----------------------------------------------------------------- */

static curve_label link_label(const sample *item)
{
    const measurement *timing = &item->timing;
    const model_query *query = &timing->query;
    curve_label label;
    if (sample_is_host_copy(item))
        snprintf(label.text, sizeof label.text, "cuda %s on %d", memory_words[timing->memory],
                 query->source);
    else if (timing->layer == LAYER_CUDA)
        snprintf(label.text, sizeof label.text, "cuda %s from %d to %d", mode_words[timing->mode],
                 query->source,
                 query->source || query->destination ? query->destination : query->ranks - 1);
    else
        snprintf(label.text, sizeof label.text, "verbs %s", mode_words[timing->mode]);
    return label;
}

curve_label curve_verdict_label(const curve_verdict *curve)
{
    const model_query *query = &curve->last->timing.query;
    curve_label label = {"the scattered timings"};
    if (curve->is_pooled || sample_is_link(curve->last))
        return curve->is_pooled ? label : link_label(curve->last);
    const char *kernel = query->kernel ? model_word(MODEL_WORDS_KERNEL, query->kernel) : "";
    const char *how =
        query->algorithm ? model_word(MODEL_WORDS_ALGORITHM, query->algorithm) : kernel;
    int length =
        snprintf(label.text, sizeof label.text, "%s%s%s on %s over %s", how, how[0] ? " " : "",
                 model_word(MODEL_WORDS_OP, query->op), count_text(query->ranks, "rank").text,
                 count_text(curve->last->nodes, "node").text);
    if (query->ranks_per_domain > 0)
        snprintf(label.text + length, sizeof label.text - length, " (%d in each domain)",
                 query->ranks_per_domain);
    return label;
}

static int worst_range(const curve_verdict *curve)
{
    int worst = RANGE_WHOLE;
    for (int range = RANGE_WHOLE - 1; range >= 0; range--)
        if (curve->slowdowns[range] >= curve->slowdowns[worst] || isnan(curve->slowdowns[worst]))
            worst = range;
    return worst;
}

const curve_verdict *verdict_main_curve(const verdict *self)
{
    const curve_verdict *main = NULL;
    double highest = 0;
    for (const curve_verdict *curve = self->curves; curve < self->curves + self->curve_count;
         curve++) {
        const sample *last = curve->last;
        double weight = self->health == HEALTH_DEGRADED
                            ? curve->slowdowns[worst_range(curve)]
                            : (double)last->timing.query.bytes *
                                  (sample_is_link(last) ? 1 : last->timing.query.ranks);
        if (curve->health == self->health && (!main || weight > highest)) {
            highest = weight;
            main = curve;
        }
    }
    return main;
}

static void print_bandwidths(const curve_verdict *curve, FILE *out)
{
    const sample *last = curve->last;
    fprintf(out, "at %s the bus bandwidth is %s, and %s is expected.",
            bytes_text((double)last->timing.query.bytes).text,
            rate_text(sample_bus_bytes_per_s(last)).text,
            rate_text(curve->expected_bytes_per_s).text);
}

static void print_worst(const verdict *self, FILE *out)
{
    static const char *const places[] = {[RANGE_LATENCY] = " at small sizes",
                                         [RANGE_TRANSFER] = " at large sizes",
                                         [RANGE_TOP] = " at the largest sizes",
                                         [RANGE_WHOLE] = ""};
    const curve_verdict *worst = verdict_main_curve(self);
    int range = worst_range(worst);
    size_t degraded = 0;
    for (size_t i = 0; i < self->curve_count; i++)
        degraded += self->curves[i].health == HEALTH_DEGRADED;
    if (self->curve_count > 1)
        fprintf(out, "degraded, on %zu of %zu curves. At worst, ", degraded, self->curve_count);
    else
        fputs(worst->is_pooled ? "degraded: " : "degraded. The ", out);
    fprintf(out, "%s %s %.1f times as long as expected%s; ", curve_verdict_label(worst).text,
            worst->is_pooled ? "take" : "takes", worst->slowdowns[range], places[range]);
    print_bandwidths(worst, out);
    const measurement *first = &worst->samples.items->timing;
    if (degraded < self->curve_count && !worst->is_pooled)
        fprintf(out, " See %s:%ld.", first->file, first->line);
}

static void print_healthy(const verdict *self, FILE *out)
{
    size_t unjudged = 0;
    for (size_t i = 0; i < self->curve_count; i++)
        unjudged += self->curves[i].health == HEALTH_UNKNOWN ? self->curves[i].samples.count : 0;
    fputs(self->has_slow_curve ? "healthy, though in part slower than usual." : "healthy.", out);
    fprintf(out, " For %s, ", curve_verdict_label(verdict_main_curve(self)).text);
    print_bandwidths(verdict_main_curve(self), out);
    if (unjudged > 0)
        fprintf(out, " %s could not be judged: %s.", count_text((double)unjudged, "timing").text,
                self->lacks_baseline ? "no preset knows what is normal for MPI"
                                     : "the sizes are too few or too small");
}

void verdict_print_sentence(const verdict *self, FILE *out)
{
    if (self->health == HEALTH_DEGRADED)
        print_worst(self, out);
    else if (self->health == HEALTH_HEALTHY)
        print_healthy(self, out);
    else if (self->curve_count == 0)
        fputs("too little data to say: every timing was left out, for the reasons given.", out);
    else if (self->lacks_baseline && !sample_is_link(self->curves->samples.items))
        fputs("too little data to say. No preset knows what is normal for MPI on a host; run "
              "`calibrate fit` on healthy timings, and check later runs against its file.",
              out);
    else if (self->curves[self->curve_count - 1].has_unjudged_outlier)
        fputs("too little data to say. A group with only one or two timings is slow; sweep its "
              "sizes.",
              out);
    else
        fputs("too little data to say. No size is large enough to test the bandwidth; sweep up to "
              "1 GiB or more.",
              out);
}
