/* The costs of several candidates side by side, so that one vector instruction serves them all. */
#ifndef MODELS_COLLECTIVE_COST_ROW_H
#define MODELS_COLLECTIVE_COST_ROW_H

#include "alpha_beta.h"
#include "protocol.h"

#include <float.h>

/* A row has a lane for each protocol variant. */
enum {
    LANES = VARIANT_COUNT,
    MAX_ROWS = 16 /* so that a set of lanes fits in 64 bits */
};

/* GCC vectorises a loop more surely than the statements to which it would unroll one. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `lane`
#define FOR_EACH_LANE(lane) _Pragma("GCC unroll 1") for (int lane = 0; (lane) < LANES; (lane)++)

/* The terms of an alpha_beta for each lane. A lane whose launch is infinite holds no candidate. */
typedef struct cost_row {
    double launch_s[LANES];
    double latency_s[LANES];
    double s_per_byte[LANES];
    double fill_s[LANES];
    double overlap[LANES];
} cost_row;

static inline alpha_beta lane_cost(const cost_row *row, int lane)
{
    return (alpha_beta){row->launch_s[lane], row->latency_s[lane], row->s_per_byte[lane],
                        row->fill_s[lane], row->overlap[lane]};
}

static inline void set_lane(cost_row *row, int lane, alpha_beta cost)
{
    row->launch_s[lane] = cost.launch_s;
    row->latency_s[lane] = cost.latency_s;
    row->s_per_byte[lane] = cost.s_per_byte;
    row->fill_s[lane] = cost.fill_s;
    row->overlap[lane] = cost.overlap;
}

static inline void clear_row(cost_row *row)
{
    FOR_EACH_LANE (lane)
        set_lane(row, lane, (alpha_beta){.launch_s = INFINITY});
}

static inline double least_lane(const double *values)
{
    _Static_assert(LANES == 4, "take the least of every lane");
    return min(min(values[0], values[2]), min(values[1], values[3]));
}

/* The cheapest in the rows that have a bit in `chosen`, as row x LANES + lane. In a tie it is the
 * first. There is no branch on the size, since a processor could not predict it. */
static inline cheapest_cost cheapest_in_rows(const cost_row *rows, unsigned chosen, double bytes)
{
    static const double lanes[LANES] = {0, 1, 2, 3};
    double times_s[MAX_ROWS][LANES];
    double least[LANES];
    FOR_EACH_LANE (lane)
        least[lane] = INFINITY;
    for (unsigned left = chosen; left; left &= left - 1) {
        int row = lowest_bit(left);
        FOR_EACH_LANE (lane) {
            alpha_beta cost = lane_cost(&rows[row], lane);
            times_s[row][lane] = alpha_beta_time_s(&cost, bytes);
            least[lane] = min(times_s[row][lane], least[lane]);
        }
    }
    double least_s = least_lane(least);
    double first[LANES];
    FOR_EACH_LANE (lane)
        first[lane] = MAX_ROWS * LANES - 1;
    for (unsigned left = chosen; left; left &= left - 1) {
        int row = lowest_bit(left);
        FOR_EACH_LANE (lane) { /* any excess over the least time puts an index out of range */
            double excess_s = times_s[row][lane] - least_s;
            first[lane] = min(excess_s * DBL_MAX + (row * LANES + lanes[lane]), first[lane]);
        }
    }
    return (cheapest_cost){(int)least_lane(first), least_s};
}

#endif
