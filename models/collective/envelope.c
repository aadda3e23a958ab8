#include "envelope.h"

#include "models/arithmetic.h"

#include <flitwise/model.h>

/* Sizes are probed this far apart, and where a curve bends. Elsewhere the curves are so smooth that
 * one which wins only between two probes wins by less than a part in a thousand. */
static const double PROBE_RATIO = 1.125;

static int cheapest(const curve *curves, int count, int64_t bytes)
{
    int winner = 0;
    double best_s = curve_time_s(&curves[0], (double)bytes);
    for (int i = 1; i < count; i++) {
        double time_s = curve_time_s(&curves[i], (double)bytes);
        if (time_s < best_s) {
            best_s = time_s;
            winner = i;
        }
    }
    return winner;
}

/* A curve bends where its transfer time overtakes its latency. */
static int64_t next_probe_bytes(const curve *curves, int count, int64_t bytes)
{
    double next_bytes = min((double)bytes * PROBE_RATIO + 1, (double)MODEL_MAX_BYTES);
    for (int i = 0; i < count; i++) {
        double bend_bytes = curves[i].latency_s / curves[i].s_per_byte + 1;
        if (bend_bytes >= (double)(bytes + 1))
            next_bytes = min(next_bytes, bend_bytes);
    }
    return (int64_t)next_bytes;
}

/* The end of the run of sizes that `winner` wins, from `won_bytes` on. */
static int64_t last_size_won(const curve *curves, int count, int winner, int64_t won_bytes)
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

void envelope_build(envelope *built, const curve *curves, const int *labels, int count)
{
    int pieces = 0;
    for (int64_t first_bytes = 1; first_bytes <= MODEL_MAX_BYTES; pieces++) {
        int winner = cheapest(curves, count, first_bytes);
        int64_t last_bytes = pieces < ENVELOPE_MAX_PIECES - 1
                                 ? last_size_won(curves, count, winner, first_bytes)
                                 : MODEL_MAX_BYTES;
        built->pieces[pieces] = (piece){last_bytes, labels[winner], curves[winner]};
        first_bytes = last_bytes + 1;
    }
    for (int octave = 0, index = 0; octave < SIZE_OCTAVES; octave++) {
        while (built->pieces[index].last_bytes < INT64_C(1) << octave)
            index++;
        built->first_piece[octave] = (unsigned char)index;
    }
}
