#include "fit/size_correction.h"

#include "fit/problem.h"
#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

enum {
    DIGITS = 3,
    BISECTIONS = 20,
    MAX_CURVES = 500 /* keeps the file within what the library reads */
};

/* A broad stretch looks much the same a doubling further on. So the timings overrule the usual
 * choice only if they leave less than this share of its mismatch. */
static const double MAX_MISMATCH_SHARE = 0.6;

/* What a network does at some size, it mostly still does in a far larger job. But where the
 * measured groups' residuals differ by more than about 20%, the reach falls as the variance grows.
 */
static const double MAX_REACH_OCTAVES = 15;
static const double MIN_REACH_OCTAVES = 5;
static const double MAX_AGREEING_VARIANCE = 0.04;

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
    bool must_grow = size_curve_model_s(curve, uncorrected, start) < time_s;
    double near = start;
    double far = must_grow ? (double)MODEL_MAX_BYTES : least_bytes;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(near * far);
        double middle_s = size_curve_model_s(curve, uncorrected, middle);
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
    double latency_s = size_curve_model_s(curve, uncorrected, 1);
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
    for (size_t first = 0; first < sorted.count && count < MAX_CURVES;) {
        sample_span samples = curve_at(sorted, first, false);
        first += samples.count;
        if (!has_group(curves, count, samples.items))
            count += size_curve_build(&curves[count], uncorrected, samples);
    }
    char *text = NULL;
    size_t length = 0;
    FILE *out = count > 0 ? must_have(open_memstream(&text, &length)) : NULL;
    curve_scaling scaling = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !curves_scale_alike(&curves[i], &curves[i - 1]))
            scaling = curve_scaling_fit(curves, count, &curves[i]);
        size_curve refined = size_curve_refine(curves, count, i);
        print_curve(out, &refined, scaling, uncorrected);
    }
    if (out)
        fclose(out);
    free(curves);
    return text;
}
