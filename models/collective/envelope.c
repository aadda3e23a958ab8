#include "envelope.h"

/* Sizes are probed this far apart, and where a curve bends. Elsewhere the curves are so smooth that
 * one which wins only between two probes wins by less than a part in a thousand. */
static const double PROBE_RATIO = 1.125;

static const cost_curve *winner_at(const curve_list *siblings, int count, int64_t bytes)
{
    const cost_curve *winner = siblings->curves;
    double slowest_s = 0;
    for (const curve_list *list = siblings; list < siblings + count; list++) {
        cheapest_cost best = cheapest_curve(*list, (double)bytes);
        if (best.time_s > slowest_s) {
            winner = &list->curves[best.index];
            slowest_s = best.time_s;
        }
    }
    return winner;
}

/* Siblings that are held by the same links differ only by rounding, and would keep changing places.
 * The winner is never above the true time, so that the time cannot fall where the next takes over.
 */
static bool still_wins(const curve_list *siblings, int count, const cost_curve *winner,
                       int64_t bytes)
{
    double time_s = alpha_beta_time_s(&winner->cost, (double)bytes);
    double true_s = alpha_beta_time_s(&winner_at(siblings, count, bytes)->cost, (double)bytes);
    return time_s <= true_s && time_s >= true_s * (1 - 1e-14);
}

/* A curve bends where its transfer time overtakes its latency. */
static int64_t next_probe_bytes(const curve_list *siblings, int count, int64_t bytes)
{
    double next_bytes = min((double)bytes * PROBE_RATIO + 1, (double)MODEL_MAX_BYTES);
    for (const curve_list *list = siblings; list < siblings + count; list++) {
        for (const cost_curve *at = list->curves; at < list->curves + list->count; at++) {
            double bend_bytes = at->cost.latency_s / at->cost.s_per_byte + 1;
            if (bend_bytes >= (double)(bytes + 1))
                next_bytes = min(next_bytes, bend_bytes);
        }
    }
    return (int64_t)next_bytes;
}

/* The end of the run of sizes that `winner` wins, from `won_bytes` on. */
static int64_t last_size_won(const curve_list *siblings, int count, const cost_curve *winner,
                             int64_t won_bytes)
{
    int64_t lost_bytes = 0;
    while (lost_bytes ? lost_bytes - won_bytes > 1 : won_bytes < MODEL_MAX_BYTES) {
        int64_t probe = lost_bytes ? won_bytes + (lost_bytes - won_bytes) / 2
                                   : next_probe_bytes(siblings, count, won_bytes);
        if (still_wins(siblings, count, winner, probe))
            won_bytes = probe;
        else
            lost_bytes = probe;
    }
    return won_bytes;
}

bool envelope_build(envelope *built, const curve_list *siblings, int sibling_count)
{
    int ranges = 0;
    for (int64_t first_bytes = 1; first_bytes <= MODEL_MAX_BYTES; ranges++) {
        if (ranges == ENVELOPE_MAX_RANGES)
            return false;
        const cost_curve *winner = winner_at(siblings, sibling_count, first_bytes);
        int64_t last_bytes = last_size_won(siblings, sibling_count, winner, first_bytes);
        built->ranges[ranges] = (size_range){last_bytes, winner, winner->cost};
        first_bytes = last_bytes + 1;
    }
    for (int octave = 0, index = 0; octave < SIZE_OCTAVES; octave++) {
        while (built->ranges[index].last_bytes < INT64_C(1) << octave)
            index++;
        built->first_range[octave] = (unsigned char)index;
    }
    return true;
}
