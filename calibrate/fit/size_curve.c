#include "fit/size_curve.h"

#include "measure/support/allocate.h"
#include "measure/support/median.h"

#include <math.h>
#include <stdlib.h>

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

static double knot_bytes(const size_curve *curve, int knot)
{
    return ldexp((double)curve->first_bytes, knot);
}

double size_curve_model_s(const size_curve *curve, const model_system *uncorrected, double bytes)
{
    sample sized = curve->like;
    sized.timing.query.bytes = llround(fmin(fmax(bytes, 1), (double)MODEL_MAX_BYTES));
    return sample_time_s(uncorrected, &sized);
}

static int nearest_knot(const size_curve *curve, const sample *item)
{
    return (int)lround(log2((double)item->timing.query.bytes / (double)curve->first_bytes));
}

double size_curve_residual(const size_curve *curve, int knot)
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
        curve->model_s[knot] = size_curve_model_s(curve, uncorrected, knot_bytes(curve, knot));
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
            curve->is_measured[fabs(size_curve_residual(curve, knot)) >
                                       fabs(size_curve_residual(curve, before))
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
        return curve->model_s[knot] * exp(size_curve_residual(curve, below < 0 ? above : below));
    double step = size_curve_residual(curve, above) - size_curve_residual(curve, below);
    double residual = size_curve_residual(curve, below) + step * (knot - below) / (above - below);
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

bool size_curve_build(size_curve *curve, const model_system *uncorrected, sample_span samples)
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

int size_curve_shift(const size_curve *from, const size_curve *to, bool at_total_size)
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
        int shift = size_curve_shift(own, other, false);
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

size_curve size_curve_refine(const size_curve *curves, size_t count, size_t index)
{
    size_curve refined = curves[index];
    for (int knot = 0; knot < refined.knot_count; knot++)
        if (!refined.is_measured[knot])
            refined.time_s[knot] *=
                exp(NEIGHBOUR_SHARE * neighbours_curvature(curves, count, &curves[index], knot));
    make_monotone(&refined);
    return refined;
}
