#include "envelope.h"

/* Sizes are probed this far apart, and where a curve bends. Elsewhere the curves are so smooth that
 * one which wins only between two probes wins by less than a part in a thousand. */
static const double PROBE_RATIO = 1.125;

static const straight_remapping UNMAPPED = {.scale = 1, .to_mapped_bytes = INFINITY, .slope = 1};

/* The siblings, on sizes up to `to_bytes` over which no correction bends. */
typedef struct straight_piece {
    const prepared_call *const *siblings;
    int count;
    double to_bytes;
    straight_remapping maps[MAX_DISTINCT_SIBLINGS];
} straight_piece;

static straight_remapping remap_between(const correction_blend *blend, double from_bytes,
                                        double to_bytes)
{
    double from_mapped_bytes = correction_remap(blend, from_bytes).bytes;
    double to_mapped_bytes = correction_remap(blend, to_bytes).bytes;
    double slope = max((to_mapped_bytes - from_mapped_bytes) / (to_bytes - from_bytes), 0);
    return (straight_remapping){blend->scale, from_bytes, from_mapped_bytes, to_mapped_bytes,
                                slope};
}

static void move_to_next_piece(straight_piece *piece)
{
    double from_bytes = piece->to_bytes;
    piece->to_bytes = (double)MODEL_MAX_BYTES;
    for (int i = 0; i < piece->count; i++)
        if (piece->siblings[i]->blend)
            piece->to_bytes = min(
                piece->to_bytes, correction_next_bend_bytes(piece->siblings[i]->blend, from_bytes));
    for (int i = 0; i < piece->count; i++) {
        const correction_blend *blend = piece->siblings[i]->blend;
        piece->maps[i] = blend ? remap_between(blend, from_bytes, piece->to_bytes) : UNMAPPED;
    }
}

static inline size_range range_of(const straight_piece *piece, int sibling, int index)
{
    const prepared_call *call = piece->siblings[sibling];
    const cost_curve *curve = &call->curves[index];
    return (size_range){.map = curve->kernel ? UNMAPPED : piece->maps[sibling],
                        .cost = curve->cost,
                        .line_s_per_byte = call->blend ? curve->line_s_per_byte : 0};
}

static cheapest_cost cheapest_of_sibling(const straight_piece *piece, int sibling, int64_t bytes)
{
    cheapest_cost best = {0, INFINITY};
    for (int i = 0; i < piece->siblings[sibling]->curve_count; i++) {
        size_range rival = range_of(piece, sibling, i);
        offer_time(&best, i, range_time_s(&rival, bytes));
    }
    return best;
}

/* Each sibling's cheapest candidate at one size, and the sibling that is then the slowest. */
typedef struct winners {
    int cheapest[MAX_DISTINCT_SIBLINGS];
    int slowest;
} winners;

static winners winners_at(const straight_piece *piece, int64_t bytes)
{
    winners found = {.slowest = 0};
    double slowest_s = 0;
    for (int sibling = 0; sibling < piece->count; sibling++) {
        cheapest_cost best = cheapest_of_sibling(piece, sibling, bytes);
        found.cheapest[sibling] = best.index;
        found.slowest = best.time_s > slowest_s ? sibling : found.slowest;
        slowest_s = max(best.time_s, slowest_s);
    }
    return found;
}

/* Whether the winners at a smaller size also win at this one. Every sibling must keep its cheapest
 * candidate, since one may be the slowest only near the size where it changes candidate. Siblings
 * that are limited by the same links differ only by rounding, which does not count. */
static bool still_win(const straight_piece *piece, const winners *earlier, int64_t bytes)
{
    double winner_s = 0;
    double slowest_s = 0;
    for (int sibling = 0; sibling < piece->count; sibling++) {
        size_range curve = range_of(piece, sibling, earlier->cheapest[sibling]);
        double time_s = range_time_s(&curve, bytes);
        if (time_s > cheapest_of_sibling(piece, sibling, bytes).time_s)
            return false;
        winner_s = sibling == earlier->slowest ? time_s : winner_s;
        slowest_s = max(time_s, slowest_s);
    }
    return winner_s >= slowest_s * (1 - 1e-14);
}

static bool is_held_by_line_rate(const size_range *curve, double bytes)
{
    return curve->line_s_per_byte > 0 &&
           bytes * curve->line_s_per_byte > range_unlimited_time_s(curve, bytes);
}

/* A curve bends where its transfer time overtakes its latency, and where it meets the line rate.
 * The second has no closed form, so the probes close in on it by halves. */
static double stop_at_bend(const size_range *curve, double bytes, double next_bytes)
{
    const straight_remapping *map = &curve->map;
    double mapped_bend_bytes = curve->cost.latency_s / curve->cost.s_per_byte;
    double bend_bytes = map->from_bytes + (mapped_bend_bytes - map->from_mapped_bytes) / map->slope;
    if (bend_bytes >= bytes)
        next_bytes = min(next_bytes, bend_bytes + 1);
    while (next_bytes > bytes * 1.001 + 2 &&
           is_held_by_line_rate(curve, bytes) != is_held_by_line_rate(curve, next_bytes))
        next_bytes = (bytes + next_bytes) / 2;
    return next_bytes;
}

static int64_t next_probe_bytes(const straight_piece *piece, int64_t bytes)
{
    double next_bytes = min((double)bytes * PROBE_RATIO + 1, piece->to_bytes);
    for (int sibling = 0; sibling < piece->count; sibling++) {
        for (int i = 0; i < piece->siblings[sibling]->curve_count; i++) {
            size_range curve = range_of(piece, sibling, i);
            next_bytes = stop_at_bend(&curve, (double)bytes, next_bytes);
        }
    }
    return (int64_t)next_bytes;
}

/* The run of the piece's sizes that starts here and has the same winners. */
static size_range range_from(const straight_piece *piece, int64_t first_bytes)
{
    winners first = winners_at(piece, first_bytes);
    int64_t won_bytes = first_bytes;
    int64_t lost_bytes = 0;
    while (lost_bytes ? lost_bytes - won_bytes > 1 : won_bytes < (int64_t)piece->to_bytes) {
        int64_t probe = lost_bytes ? won_bytes + (lost_bytes - won_bytes) / 2
                                   : next_probe_bytes(piece, won_bytes);
        if (still_win(piece, &first, probe))
            won_bytes = probe;
        else
            lost_bytes = probe;
    }
    size_range won = range_of(piece, first.slowest, first.cheapest[first.slowest]);
    won.last_bytes = won_bytes;
    return won;
}

int envelope_build(envelope *built, const prepared_call *const *siblings, int sibling_count)
{
    straight_piece piece = {.siblings = siblings, .count = sibling_count};
    int count = 0;
    built->most_bytes = 0;
    while (built->most_bytes < MODEL_MAX_BYTES && count < ENVELOPE_MAX_RANGES) {
        while ((int64_t)piece.to_bytes <= built->most_bytes)
            move_to_next_piece(&piece);
        built->ranges[count] = range_from(&piece, built->most_bytes + 1);
        built->most_bytes = built->ranges[count++].last_bytes;
    }
    for (int octave = 0, index = 0; built->most_bytes >> octave; octave++) {
        while (built->ranges[index].last_bytes < INT64_C(1) << octave)
            index++;
        built->first_range[octave] = (unsigned short)index;
    }
    return count;
}
