#include "fit/size_curve.h"

#include "measure/support/allocate.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>

enum {
    LEAST_MEASURED_KNOTS = 3
};

/* Of two timings that fall by more than this as the size grows, one is a stray. */
static const double LARGEST_FALL = 1.5;

/* Between two timings, a straight line misses the bends and the model misplaces them. A mixture
 * of the two, and of the bends that similar groups show, beats each. */
static const double MODEL_SHARE = 0.4;
static const double NEIGHBOUR_SHARE = 0.3;
static const double NO_NEIGHBOUR_WEIGHT = 0.3;
static const double NEIGHBOUR_REACH_OCTAVES = 2;

/* Where the timings step, and it is unknown at which size, too long is the greater relative error.
 */
static const double LEAN_PER_STEP = 0.06;

static double knot_bytes(const size_curve *curve, int knot)
{
    return ldexp((double)curve->first_bytes, knot);
}

double size_curve_physical_s(const size_curve *curve, const model_system *physical, double bytes)
{
    sample sized = curve->like;
    sized.timing.query.bytes = llround(fmin(fmax(bytes, 1), (double)MODEL_MAX_BYTES));
    return sample_time_s(physical, &sized);
}

static int nearest_knot(const size_curve *curve, const sample *item)
{
    return (int)lround(log2((double)item->timing.query.bytes / (double)curve->first_bytes));
}

static double excess_at(const size_curve *curve, int knot)
{
    return log(curve->time_s[knot] / curve->physical_s[knot]);
}

/* Each knot takes the median of the timings nearest to it, carried there along the model. */
static void measure_knots(size_curve *curve, const model_system *physical, sample_span samples)
{
    double *excesses = allocate(samples.count, sizeof *excesses);
    for (int knot = 0; knot < MAX_KNOTS; knot++) {
        size_t count = 0;
        for (size_t i = 0; i < samples.count; i++)
            if (nearest_knot(curve, &samples.items[i]) == knot)
                excesses[count++] = sample_residual(physical, &samples.items[i]);
        curve->physical_s[knot] = size_curve_physical_s(curve, physical, knot_bytes(curve, knot));
        curve->is_measured[knot] = count > 0;
        if (count > 0) {
            curve->time_s[knot] =
                curve->physical_s[knot] * exp(gsl_stats_median(excesses, 1, count));
            curve->knot_count = knot + 1;
        }
    }
    free(excesses);
}

/* The next measured knot in that direction; -1 if there is none. */
static int measured_beside(const size_curve *curve, int knot, int direction)
{
    for (knot += direction; knot >= 0 && knot < curve->knot_count; knot += direction)
        if (curve->is_measured[knot])
            return knot;
    return -1;
}

static void drop_strays(size_curve *curve)
{
    for (int knot = 1; knot < curve->knot_count; knot++) {
        int before = measured_beside(curve, knot, -1);
        if (curve->is_measured[knot] && before >= 0 &&
            curve->time_s[before] > LARGEST_FALL * curve->time_s[knot])
            curve->is_measured[fabs(excess_at(curve, knot)) > fabs(excess_at(curve, before))
                                   ? knot
                                   : before] = false;
    }
}

/* The time at a knot, on the straight line in bytes between two others. */
static double line_s(const size_curve *curve, int below, int knot, int above)
{
    double share = (exp2(knot - below) - 1) / (exp2(above - below) - 1);
    return curve->time_s[below] + share * (curve->time_s[above] - curve->time_s[below]);
}

static double filled_s(const size_curve *curve, int knot)
{
    int below = measured_beside(curve, knot, -1);
    int above = measured_beside(curve, knot, 1);
    if (below < 0 || above < 0)
        return curve->physical_s[knot] * exp(excess_at(curve, below < 0 ? above : below));
    double step = excess_at(curve, above) - excess_at(curve, below);
    double model_s = curve->physical_s[knot] *
                     exp(excess_at(curve, below) + step * (knot - below) / (above - below));
    return pow(model_s, MODEL_SHARE) * pow(line_s(curve, below, knot, above), 1 - MODEL_SHARE) *
           exp(-LEAN_PER_STEP * fabs(step));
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

bool size_curve_build(size_curve *curve, const model_system *physical, sample_span samples)
{
    *curve = (size_curve){.like = *samples.items, .first_bytes = first_knot_bytes(samples)};
    measure_knots(curve, physical, samples);
    drop_strays(curve);
    int measured = 0;
    for (int knot = 0; knot < curve->knot_count; knot++)
        measured += curve->is_measured[knot];
    for (int knot = 0; measured >= LEAST_MEASURED_KNOTS && knot < curve->knot_count; knot++)
        if (!curve->is_measured[knot])
            curve->time_s[knot] = filled_s(curve, knot);
    return measured >= LEAST_MEASURED_KNOTS;
}

static double bend(const size_curve *curve, int below, int knot, int above)
{
    return log(curve->time_s[knot] / line_s(curve, below, knot, above));
}

/* An all-gather and a reduce-scatter are one schedule, run in opposite directions. */
static model_op family_of(const size_curve *curve)
{
    model_op op = curve->like.timing.query.op;
    return op == MODEL_REDUCE_SCATTER ? MODEL_ALL_GATHER : op;
}

/* Libraries change protocol at a size for each rank, so other groups are compared at that. */
static double neighbours_bend(const size_curve *curves, size_t count, const size_curve *own,
                              int knot)
{
    int below = measured_beside(own, knot, -1);
    int above = measured_beside(own, knot, 1);
    double weights = NO_NEIGHBOUR_WEIGHT;
    double sum = 0;
    for (const size_curve *other = curves; below >= 0 && above >= 0 && other < curves + count;
         other++) {
        double ranks = log2((double)other->like.timing.query.ranks / own->like.timing.query.ranks);
        int shift =
            (int)lround(ranks + log2((double)own->first_bytes / (double)other->first_bytes));
        if (family_of(other) != family_of(own) || below + shift < 0 ||
            above + shift >= other->knot_count || !other->is_measured[knot + shift])
            continue;
        double distance = hypot(ranks, log2((double)other->like.nodes / own->like.nodes));
        double weight = exp(-distance / NEIGHBOUR_REACH_OCTAVES);
        sum += weight * (bend(other, below + shift, knot + shift, above + shift) -
                         bend(own, below, knot, above));
        weights += weight;
    }
    return sum / weights;
}

/* The nearest times that never fall: each is the greatest, over earlier starts, of the least
 * geometric mean from that start to a later end. */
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
                exp(NEIGHBOUR_SHARE * neighbours_bend(curves, count, &curves[index], knot));
    make_monotone(&refined);
    return refined;
}
