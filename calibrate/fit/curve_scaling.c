#include "fit/curve_scaling.h"

#include <math.h>

/* A broad stretch looks much the same a doubling further on. So the timings overrule the usual
 * choice only if they leave less than this share of its mismatch. */
static const double MAX_MISMATCH_SHARE = 0.6;

/* What a network does at some size, it mostly still does in a far larger job. But where the
 * measured groups' residuals differ by more than about 20%, the reach falls as the variance grows.
 */
static const double MAX_REACH_OCTAVES = 15;
static const double MIN_REACH_OCTAVES = 5;
static const double MAX_AGREEING_VARIANCE = 0.04;

bool curves_scale_alike(const size_curve *first, const size_curve *second)
{
    return first->like.timing.query.op == second->like.timing.query.op &&
           (first->like.nodes > 1) == (second->like.nodes > 1);
}

/* The variance of the difference between two curves' residuals, over the sizes that both have. */
static double pair_mismatch(const size_curve *first, const size_curve *second, bool at_total_size)
{
    int shift = size_curve_shift(first, second, at_total_size);
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (int knot = shift < 0 ? -shift : 0;
         knot < first->knot_count && knot + shift < second->knot_count; knot++) {
        double gap = size_curve_residual(first, knot) - size_curve_residual(second, knot + shift);
        count++;
        sum += gap;
        squares += gap * gap;
    }
    return count < MIN_MEASURED_KNOTS ? NAN : (squares - sum * sum / count) / count;
}

/* A tree across nodes sends the whole buffer over each link, whereas a ring or an exchange sends it
 * in one piece for each rank. */
static bool usually_follows_total_size(const size_curve *curve)
{
    return curve->like.timing.query.op == MODEL_ALL_REDUCE && curve->like.nodes > 1;
}

static int reach_octaves(double variance)
{
    double share = MAX_AGREEING_VARIANCE / fmax(variance, MAX_AGREEING_VARIANCE);
    return (int)lround(fmax(share * MAX_REACH_OCTAVES, MIN_REACH_OCTAVES));
}

curve_scaling curve_scaling_fit(const size_curve *curves, size_t count, const size_curve *own)
{
    bool usual = usually_follows_total_size(own);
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
    return (curve_scaling){is_overruled ? !usual : usual, reach_octaves(variance)};
}
