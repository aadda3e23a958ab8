#include "envelope.h"

/* Sizes are probed this far apart, and where a curve bends. Elsewhere the curves are so smooth that
 * one which wins only between two probes wins by less than a part in a thousand. */
static const double PROBE_RATIO = 1.125;

static int cheapest(const cost_curve *curves, int count, int64_t bytes)
{
    return cheapest_curve(curves, count, (double)bytes).index;
}

/* A curve bends where its transfer time overtakes its latency. */
static int64_t next_probe_bytes(const cost_curve *curves, int count, int64_t bytes)
{
    double next_bytes = min((double)bytes * PROBE_RATIO + 1, (double)MODEL_MAX_BYTES);
    for (int i = 0; i < count; i++) {
        double bend_bytes = curves[i].cost.latency_s / curves[i].cost.s_per_byte + 1;
        if (bend_bytes >= (double)(bytes + 1))
            next_bytes = min(next_bytes, bend_bytes);
    }
    return (int64_t)next_bytes;
}

/* The end of the run of sizes that `winner` wins, from `won_bytes` on. */
static int64_t last_size_won(const cost_curve *curves, int count, int winner, int64_t won_bytes)
{
    int64_t lost_bytes = 0;
    while (!lost_bytes && won_bytes < MODEL_MAX_BYTES) {
        int64_t probe = next_probe_bytes(curves, count, won_bytes);
        if (cheapest(curves, count, probe) == winner)
            won_bytes = probe;
        else
            lost_bytes = probe;
    }
    while (lost_bytes - won_bytes > 1) {
        int64_t middle = won_bytes + (lost_bytes - won_bytes) / 2;
        if (cheapest(curves, count, middle) == winner)
            won_bytes = middle;
        else
            lost_bytes = middle;
    }
    return won_bytes;
}

void envelope_build(envelope *built, const cost_curve *curves, int count)
{
    int ranges = 0;
    for (int64_t first_bytes = 1; first_bytes <= MODEL_MAX_BYTES; ranges++) {
        int winner = cheapest(curves, count, first_bytes);
        int64_t last_bytes = ranges < ENVELOPE_MAX_RANGES - 1
                                 ? last_size_won(curves, count, winner, first_bytes)
                                 : MODEL_MAX_BYTES;
        built->ranges[ranges] = (size_range){last_bytes, winner, curves[winner].cost};
        first_bytes = last_bytes + 1;
    }
    for (int octave = 0, index = 0; octave < SIZE_OCTAVES; octave++) {
        while (built->ranges[index].last_bytes < INT64_C(1) << octave)
            index++;
        built->first_range[octave] = (unsigned char)index;
    }
}
