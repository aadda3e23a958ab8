#include "fit/size_correction.h"

#include "fit/problem.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_KNOTS = 51,
    DIGITS = 3,
    BISECTIONS = 20,
    MAX_CURVES = 500 /* keeps the file within what the library reads */
};

/* Of two timings that fall by more than this as the size grows, one is an outlier. */
static const double MAX_FALL = 1.5;

/* An unmeasured knot mixes, in log time, a straight line between its measured neighbours, a guess
 * at how the curve bends there, and the curvature that similar groups show. The mixture beats each
 * alone. */
static const double BEND_SHARE = 0.4;
static const double NEIGHBOUR_SHARE = 0.3;
static const double NO_NEIGHBOUR_WEIGHT = 0.3; /* shrinks the curvature of few or distant groups */
static const double NEIGHBOUR_REACH_OCTAVES =
    2; /* a group this far in ranks and nodes weighs 1/e */

/* Where the time jumps at an unknown size between two timings, guessing too long is the greater
 * relative error. So the guess is lowered by this share of the jump. */
static const double DISCOUNT_PER_JUMP = 0.06;

/* A broad stretch looks much the same a doubling further on. So the timings overrule the usual
 * choice only if they leave less than this share of its mismatch. */
static const double MAX_MISMATCH_SHARE = 0.6;

/* What a network does at some size, it mostly still does in a far larger job. But where the
 * measured groups' residuals differ by more than about 20%, the reach falls as the variance grows.
 */
static const double MAX_REACH_OCTAVES = 15;
static const double MIN_REACH_OCTAVES = 5;
static const double MAX_AGREEING_VARIANCE = 0.04;

/* One group's timings, interpolated to every doubling of the size. Knot i is at first_bytes x 2^i.
 */
typedef struct size_curve {
    sample like; /* one of the samples, for its query and its nodes */
    int64_t first_bytes;
    int knot_count;
    bool is_measured[MAX_KNOTS];
    double model_s[MAX_KNOTS]; /* the model's time, without any correction */
    double time_s[MAX_KNOTS];  /* measured or interpolated */
} size_curve;

/* The model's time for the curve's query at any size. */
static double model_time_s(const size_curve *curve, const model_system *uncorrected, double bytes)
{
    sample sized = curve->like;
    sized.timing.query.bytes = llround(fmin(fmax(bytes, 1), (double)MODEL_MAX_BYTES));
    return sample_time_s(uncorrected, &sized);
}

static int nearest_knot(const size_curve *curve, const sample *item)
{
    return (int)lround(log2((double)item->timing.query.bytes / (double)curve->first_bytes));
}

static double residual_at(const size_curve *curve, int knot)
{
    return log(curve->time_s[knot] / curve->model_s[knot]);
}

/* Each knot takes the model's time, scaled by the median residual of the timings nearest to it. */
static void measure_knots(size_curve *curve, const model_system *uncorrected, sample_span samples)
{
    double *residuals = allocate(samples.count, sizeof *residuals);
    for (int knot = 0; knot < MAX_KNOTS; knot++) {
        size_t count = 0;
        for (size_t i = 0; i < samples.count; i++)
            if (nearest_knot(curve, &samples.items[i]) == knot)
                residuals[count++] = sample_residual(uncorrected, &samples.items[i]);
        curve->model_s[knot] =
            model_time_s(curve, uncorrected, ldexp((double)curve->first_bytes, knot));
        curve->is_measured[knot] = count > 0;
        if (count > 0) {
            curve->time_s[knot] = curve->model_s[knot] * exp(median(residuals, count));
            curve->knot_count = knot + 1;
        }
    }
    free(residuals);
}

/* The next measured knot in that direction; -1 if there is none. */
static int measured_beside(const size_curve *curve, int knot, int direction)
{
    for (knot += direction; knot >= 0 && knot < curve->knot_count; knot += direction)
        if (curve->is_measured[knot])
            return knot;
    return -1;
}

static void drop_outliers(size_curve *curve)
{
    for (int knot = 1; knot < curve->knot_count; knot++) {
        int before = measured_beside(curve, knot, -1);
        if (curve->is_measured[knot] && before >= 0 &&
            curve->time_s[before] > MAX_FALL * curve->time_s[knot])
            curve->is_measured[fabs(residual_at(curve, knot)) > fabs(residual_at(curve, before))
                                   ? knot
                                   : before] = false;
    }
}

/* The time at a knot, on the straight line in bytes through two others. */
static double straight_line_s(const size_curve *curve, int first, int knot, int second)
{
    double share = (exp2(knot - first) - 1) / (exp2(second - first) - 1);
    return curve->time_s[first] + share * (curve->time_s[second] - curve->time_s[first]);
}

/* The time at a knot, if the curve went on as it does on one side of the gap. */
static double continued_s(const size_curve *curve, int below, int knot, int above, int direction)
{
    int near = direction < 0 ? below : above;
    int far = measured_beside(curve, near, direction);
    if (far < 0)
        return straight_line_s(curve, below, knot, above);
    return fmax(straight_line_s(curve, near, knot, far), curve->time_s[below]);
}

/* The bend is the median of three guesses: the model's own shape, and the curve continued from
 * either side. So a kink that the model has in the wrong place is outvoted. */
static double interpolated_s(const size_curve *curve, int knot)
{
    int below = measured_beside(curve, knot, -1);
    int above = measured_beside(curve, knot, 1);
    if (below < 0 || above < 0)
        return curve->model_s[knot] * exp(residual_at(curve, below < 0 ? above : below));
    double step = residual_at(curve, above) - residual_at(curve, below);
    double residual = residual_at(curve, below) + step * (knot - below) / (above - below);
    double guesses_s[] = {curve->model_s[knot] * exp(residual),
                          continued_s(curve, below, knot, above, -1),
                          continued_s(curve, below, knot, above, 1)};
    return pow(median(guesses_s, COUNT_OF(guesses_s)), BEND_SHARE) *
           pow(straight_line_s(curve, below, knot, above), 1 - BEND_SHARE) *
           exp(-DISCOUNT_PER_JUMP * fabs(step));
}

/* The knots pass through the largest size, since the smallest are often padded or rounded. */
static int64_t first_knot_bytes(sample_span samples)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < samples.count; i++) {
        least = fmin(least, (double)samples.items[i].timing.query.bytes);
        most = fmax(most, (double)samples.items[i].timing.query.bytes);
    }
    return llround(ldexp(most, -(int)lround(log2(most / least))));
}

/* Fills the knots between the measured ones. False if the curve has too few sizes. */
static bool build_curve(size_curve *curve, const model_system *uncorrected, sample_span samples)
{
    *curve = (size_curve){.like = *samples.items, .first_bytes = first_knot_bytes(samples)};
    measure_knots(curve, uncorrected, samples);
    drop_outliers(curve);
    int measured = 0;
    for (int knot = 0; knot < curve->knot_count; knot++)
        measured += curve->is_measured[knot];
    for (int knot = 0; measured >= MIN_MEASURED_KNOTS && knot < curve->knot_count; knot++)
        if (!curve->is_measured[knot])
            curve->time_s[knot] = interpolated_s(curve, knot);
    return measured >= MIN_MEASURED_KNOTS;
}

/* How far the time at a knot lies above the straight line between two others, in log time. */
static double curvature_at(const size_curve *curve, int below, int knot, int above)
{
    return log(curve->time_s[knot] / straight_line_s(curve, below, knot, above));
}

static double rank_octaves(const size_curve *from, const size_curve *to)
{
    return log2((double)to->like.timing.query.ranks / from->like.timing.query.ranks);
}

/* What to add to a knot of `from` for the knot of `to` at the same total size, or else at the same
 * size per rank. */
static int knot_shift(const size_curve *from, const size_curve *to, bool at_total_size)
{
    return (int)lround((at_total_size ? 0 : rank_octaves(from, to)) +
                       log2((double)from->first_bytes / (double)to->first_bytes));
}

/* An all-gather and a reduce-scatter are one schedule, run in opposite directions. */
static model_op family_of(const size_curve *curve)
{
    model_op op = curve->like.timing.query.op;
    return op == MODEL_REDUCE_SCATTER ? MODEL_ALL_GATHER : op;
}

/* The weighted mean of how much more the other groups curve at this knot than `own` does. Libraries
 * change protocol at a size per rank, so groups are compared at equal bytes per rank. */
static double neighbours_curvature(const size_curve *curves, size_t count, const size_curve *own,
                                   int knot)
{
    int below = measured_beside(own, knot, -1);
    int above = measured_beside(own, knot, 1);
    double weights = NO_NEIGHBOUR_WEIGHT;
    double sum = 0;
    for (const size_curve *other = curves; below >= 0 && above >= 0 && other < curves + count;
         other++) {
        int shift = knot_shift(own, other, false);
        if (family_of(other) != family_of(own) || below + shift < 0 ||
            above + shift >= other->knot_count || !other->is_measured[knot + shift])
            continue;
        double distance =
            hypot(rank_octaves(own, other), log2((double)other->like.nodes / own->like.nodes));
        double weight = exp(-distance / NEIGHBOUR_REACH_OCTAVES);
        sum += weight * (curvature_at(other, below + shift, knot + shift, above + shift) -
                         curvature_at(own, below, knot, above));
        weights += weight;
    }
    return sum / weights;
}

/* Isotonic regression in log time, by its min-max formula: each is the greatest, over earlier
 * starts, of the least geometric mean from that start to a later end. */
static void make_monotone(size_curve *curve)
{
    double log_sums[MAX_KNOTS + 1] = {0};
    for (int knot = 0; knot < curve->knot_count; knot++)
        log_sums[knot + 1] = log_sums[knot] + log(curve->time_s[knot]);
    for (int knot = 0; knot < curve->knot_count; knot++) {
        double greatest = -INFINITY;
        for (int start = 0; start <= knot; start++) {
            double least = INFINITY;
            for (int end = knot + 1; end <= curve->knot_count; end++)
                least = fmin(least, (log_sums[end] - log_sums[start]) / (end - start));
            greatest = fmax(greatest, least);
        }
        curve->time_s[knot] = exp(greatest);
    }
}

/* A copy of curves[index], whose unmeasured knots also follow the curvature of similar groups that
 * were measured there, and whose times never fall. */
static size_curve refined_curve(const size_curve *curves, size_t count, size_t index)
{
    size_curve refined = curves[index];
    for (int knot = 0; knot < refined.knot_count; knot++)
        if (!refined.is_measured[knot])
            refined.time_s[knot] *=
                exp(NEIGHBOUR_SHARE * neighbours_curvature(curves, count, &curves[index], knot));
    make_monotone(&refined);
    return refined;
}

/* How a group's correction carries to other groups. */
typedef struct curve_scaling {
    bool follows_total_size; /* if not, it follows the size per rank */
    int reach_octaves;       /* the doublings of the nodes over which it fades to nothing */
} curve_scaling;

static bool curves_scale_alike(const size_curve *first, const size_curve *second)
{
    return first->like.timing.query.op == second->like.timing.query.op &&
           (first->like.nodes > 1) == (second->like.nodes > 1);
}

/* The variance of the difference between two curves' residuals, over the sizes that both have. */
static double pair_mismatch(const size_curve *first, const size_curve *second, bool at_total_size)
{
    int shift = knot_shift(first, second, at_total_size);
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (int knot = shift < 0 ? -shift : 0;
         knot < first->knot_count && knot + shift < second->knot_count; knot++) {
        double gap = residual_at(first, knot) - residual_at(second, knot + shift);
        count++;
        sum += gap;
        squares += gap * gap;
    }
    return count < MIN_MEASURED_KNOTS ? NAN : (squares - sum * sum / count) / count;
}

/* Judged by how well the residuals of the curves that scale like `own` agree with each other. */
static curve_scaling curve_scaling_fit(const size_curve *curves, size_t count,
                                       const size_curve *own)
{
    /* A tree across nodes sends the whole buffer over each link, whereas a ring or an exchange
     * sends it in one piece for each rank. */
    bool usual = own->like.timing.query.op == MODEL_ALL_REDUCE && own->like.nodes > 1;
    double pairs = 0;
    double usual_mismatch = 0;
    double other_mismatch = 0;
    for (const size_curve *first = curves; first < curves + count; first++) {
        for (const size_curve *second = curves; second < first; second++) {
            if (!curves_scale_alike(first, own) || !curves_scale_alike(second, own) ||
                first->like.timing.query.ranks == second->like.timing.query.ranks)
                continue;
            double as_usual = pair_mismatch(first, second, usual);
            double otherwise = pair_mismatch(first, second, !usual);
            if (!isnan(as_usual + otherwise)) {
                pairs++;
                usual_mismatch += as_usual;
                other_mismatch += otherwise;
            }
        }
    }
    bool is_overruled = other_mismatch < MAX_MISMATCH_SHARE * usual_mismatch;
    double variance = (is_overruled ? other_mismatch : usual_mismatch) / fmax(pairs, 1);
    double reach =
        MAX_REACH_OCTAVES * MAX_AGREEING_VARIANCE / fmax(variance, MAX_AGREEING_VARIANCE);
    return (curve_scaling){is_overruled ? !usual : usual,
                           (int)lround(fmax(reach, MIN_REACH_OCTAVES))};
}

/* The size at which the model takes `time_s`, and no less than `least_bytes`. Where the model is
 * flat, it is the one nearest to the true size. */
static double bytes_taking(const size_curve *curve, const model_system *uncorrected, double time_s,
                           double true_bytes, double least_bytes)
{
    double start = fmax(true_bytes, least_bytes);
    bool must_grow = model_time_s(curve, uncorrected, start) < time_s;
    double near = start;
    double far = must_grow ? (double)MODEL_MAX_BYTES : least_bytes;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(near * far);
        double middle_s = model_time_s(curve, uncorrected, middle);
        if (must_grow ? middle_s < time_s : middle_s > time_s)
            near = middle;
        else
            far = middle;
    }
    return near;
}

/* The factor on the model's latency. It takes latency's share of the residual at the smallest size,
 * but never so much that the latency alone exceeds that timing. */
static double latency_scale(const size_curve *curve, const model_system *uncorrected)
{
    double latency_s = model_time_s(curve, uncorrected, 1);
    double scale = pow(curve->time_s[0] / curve->model_s[0], latency_s / curve->model_s[0]);
    return fmin(fmax(fmin(scale, curve->time_s[0] / latency_s), 1e-6), 1e6);
}

/* Writes one line of library.correction.curves, whose format docs/database.md gives. */
static void print_curve(FILE *out, const size_curve *curve, curve_scaling scaling,
                        const model_system *uncorrected)
{
    const model_query *query = &curve->like.timing.query;
    double scale = latency_scale(curve, uncorrected);
    fprintf(out, "%s ranks=%d nodes=%d scale=%s from=%lld", model_word(MODEL_WORDS_OP, query->op),
            query->ranks, curve->like.nodes, parameter_text(scale, "", DIGITS + 1).text,
            (long long)curve->first_bytes);
    fprintf(out, " follows=%s", scaling.follows_total_size ? "total" : "rank");
    if (curve->like.nodes > 1)
        fprintf(out, " reach=%d", scaling.reach_octaves);
    double mapped_bytes = 1;
    for (int knot = 0; knot < curve->knot_count; knot++) {
        double bytes = ldexp((double)curve->first_bytes, knot);
        mapped_bytes = bytes_taking(curve, uncorrected, curve->time_s[knot] / scale, bytes / scale,
                                    mapped_bytes);
        fprintf(out, " %s", parameter_text(scale * mapped_bytes / bytes, "", DIGITS).text);
    }
    fputc('\n', out);
}

static bool has_group(const size_curve *curves, size_t count, const sample *item)
{
    for (const size_curve *curve = curves; curve < curves + count; curve++)
        if (curve->like.timing.query.op == item->timing.query.op &&
            curve->like.timing.query.ranks == item->timing.query.ranks &&
            curve->like.nodes == item->nodes)
            return true;
    return false;
}

/* A group (an operation, ranks and nodes) has one correction, whatever else a query sets. It comes
 * from the query with the most defaults, which sorts first. */
char *size_correction_fit(const model_system *uncorrected, sample_span sorted)
{
    size_curve *curves = allocate(MAX_CURVES, sizeof *curves);
    size_t count = 0;
    for (sample_span samples = {0}; count < MAX_CURVES && next_curve(sorted, &samples);)
        if (!has_group(curves, count, samples.items))
            count += build_curve(&curves[count], uncorrected, samples);
    char *text = NULL;
    size_t length = 0;
    FILE *out = count > 0 ? must_have(open_memstream(&text, &length)) : NULL;
    curve_scaling scaling = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !curves_scale_alike(&curves[i], &curves[i - 1]))
            scaling = curve_scaling_fit(curves, count, &curves[i]);
        size_curve refined = refined_curve(curves, count, i);
        print_curve(out, &refined, scaling, uncorrected);
    }
    if (out)
        fclose(out);
    free(curves);
    return text;
}
