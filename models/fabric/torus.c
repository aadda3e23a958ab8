#include "torus.h"

#include "models/arithmetic.h"

#include <string.h>

void shape_sort(const int *shape, int *sorted)
{
    int shortest = min_int(shape[0], min_int(shape[1], shape[2]));
    int longest = max_int(shape[0], max_int(shape[1], shape[2]));
    sorted[1] = shape[0] + shape[1] + shape[2] - shortest - longest;
    sorted[0] = shortest;
    sorted[2] = longest;
}

static void keep_if_more_compact(unsigned short *best, const unsigned short *shape)
{
    if (shape[0] && (best[0] == 0 || shape[0] + shape[1] + shape[2] < best[0] + best[1] + best[2]))
        memcpy(best, shape, MODEL_MAX_AXES * sizeof *shape);
}

/* For each number of cubes, the most compact slice of the pod with at least that many. A prime
 * number so gets a few spare cubes, and not a single long row. */
static void choose_compact_shapes(torus *built)
{
    const int *pod = built->pod.shape;
    int cube = built->pod.cube;
    for (int x = 1; x <= pod[0] / cube; x++)
        for (int y = x; y <= pod[1] / cube; y++)
            for (int z = y; z <= pod[2] / cube; z++)
                keep_if_more_compact(
                    built->compact_cubes[(size_t)x * y * z],
                    (unsigned short[]){(unsigned short)x, (unsigned short)y, (unsigned short)z});
    for (int cubes = built->chips / built->cube_chips; cubes > 1; cubes--)
        keep_if_more_compact(built->compact_cubes[cubes - 1], built->compact_cubes[cubes]);
}

void torus_build(torus *built, const torus_description *pod)
{
    built->pod = *pod;
    built->chips = shape_chips(pod->shape);
    built->cube_chips = pod->cube * pod->cube * pod->cube;
    memset(built->compact_cubes, 0, sizeof built->compact_cubes);
    if (pod->cube)
        choose_compact_shapes(built);
}

/* Doubles the shortest axis that can grow: 1x2, 2x2, 2x4, 4x4, ... */
static void grow_by_doubling(const torus *machine, int chips, int *slice)
{
    const int *pod = machine->pod.shape;
    slice[0] = slice[1] = slice[2] = 1;
    for (int axis = MODEL_MAX_AXES - 1; shape_chips(slice) < chips;
         axis = axis ? axis - 1 : MODEL_MAX_AXES - 1)
        slice[axis] = min_int(2 * slice[axis], pod[axis]);
}

static void usual_slice(const torus *machine, int chips, int *slice)
{
    if (!machine->pod.cube || chips < machine->cube_chips) {
        grow_by_doubling(machine, chips, slice);
    } else {
        const unsigned short *cubes = machine->compact_cubes[divide_up(chips, machine->cube_chips)];
        for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
            slice[axis] = cubes[axis] * machine->pod.cube;
    }
    for (int missing = 0; missing < MODEL_MAX_AXES - 1 && slice[0] == 1; missing++) {
        slice[0] = slice[1]; /* 2x4x1, as it is written, and not 1x2x4 */
        slice[1] = slice[2];
        slice[2] = 1;
    }
}

static bool is_whole_cubes(const torus *machine, const int *slice)
{
    int cube = machine->pod.cube;
    return cube && slice[0] % cube == 0 && slice[1] % cube == 0 && slice[2] % cube == 0;
}

/* Optical switches join whole cubes in any shape; any other slice is cut out of the pod. */
static bool pod_holds(const torus *machine, const int *slice)
{
    if ((double)slice[0] * slice[1] * slice[2] > machine->chips ||
        max_int(slice[0], max_int(slice[1], slice[2])) > TORUS_MAX_AXIS)
        return false;
    int sorted[MODEL_MAX_AXES];
    shape_sort(slice, sorted);
    const int *pod = machine->pod.shape;
    return is_whole_cubes(machine, slice) ||
           (sorted[0] <= pod[0] && sorted[1] <= pod[1] && sorted[2] <= pod[2]);
}

static unsigned wrapped_axes(const torus *machine, const int *slice)
{
    if (machine->pod.cube)
        return is_whole_cubes(machine, slice) ? (1U << MODEL_MAX_AXES) - 1 : 0;
    /* Each axis of the pod lends its wraparound to one axis of the same length. */
    unsigned wrapped = 0;
    for (int pod_axis = 0; pod_axis < MODEL_MAX_AXES; pod_axis++) {
        for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
            if (slice[axis] > 2 && slice[axis] == machine->pod.shape[pod_axis] &&
                !has_bit(wrapped, axis)) {
                wrapped |= 1U << axis;
                break;
            }
        }
    }
    return wrapped;
}

static bool can_twist(const torus *machine, const int *slice)
{
    int sorted[MODEL_MAX_AXES];
    shape_sort(slice, sorted);
    return machine->pod.twist && is_whole_cubes(machine, slice) && sorted[2] == 2 * sorted[0] &&
           (sorted[1] == sorted[0] || sorted[1] == sorted[2]);
}

refusal torus_choose_slice(const torus *machine, const model_query *query, int chips,
                           torus_span *span)
{
    if (query->slice[0] | query->slice[1] | query->slice[2]) {
        for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
            span->slice[axis] = max_int(query->slice[axis], 1);
        if (!pod_holds(machine, span->slice))
            return REFUSAL_SLICE_TOO_LARGE;
    } else {
        if (query->axes)
            return REFUSAL_AXES_WITHOUT_SLICE;
        usual_slice(machine, min_int(chips, machine->chips), span->slice);
    }
    if (query->twisted && !can_twist(machine, span->slice))
        return REFUSAL_CANNOT_TWIST;
    span->twisted = query->twisted;
    span->sparse = false;
    span->wrapped_axes = wrapped_axes(machine, span->slice);
    return REFUSAL_NONE;
}

void torus_span_stride(torus_span *span, int members, int stride)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
        int chips = span->slice[axis];
        span->spacing[axis] = min_int(stride, chips);
        span->length[axis] = min_int(members, divide_up(chips, stride));
        members = divide_up(members, span->length[axis]);
        stride = max_int(stride / chips, 1);
    }
}

void torus_span_axes(torus_span *span, unsigned axes)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
        span->spacing[axis] = 1;
        span->length[axis] = axes >> axis & 1U ? span->slice[axis] : 1;
    }
}

/* A twist makes all six of a chip's links alike, so they share an all-to-all's bytes x hops evenly.
 * The mean distance is exact for an even k, the length of the short axis. */
static void apply_twist(const torus_span *span, torus_capacity *capacity)
{
    int sorted[MODEL_MAX_AXES];
    shape_sort(span->slice, sorted);
    int k = sorted[0];
    double mean_hops = (sorted[1] == k ? 7.0 / 8 : 35.0 / 32) * k - 0.25 / k;
    capacity->exchange_load = mean_hops / (2 * MODEL_MAX_AXES);
    capacity->hops = 3 * k / 2;
}

torus_capacity torus_span_capacity(const torus_span *span, int siblings)
{
    torus_capacity capacity = {0};
    for (int axis = MODEL_MAX_AXES - 1; axis >= 0; axis--) {
        int length = span->length[axis];
        int spacing = span->spacing[axis];
        if (length == 1)
            continue;
        bool wraps = has_bit(span->wrapped_axes, axis) && length * spacing >= span->slice[axis];
        double directions = wraps ? 2 : 1; /* the end of a line has one link */
        double groups_per_link = min_int(siblings, spacing);
        int near_half = length / 2;
        double bisection_load = (double)near_half * (length - near_half) / (length * directions);
        capacity.links += directions;
        capacity.rings += directions / groups_per_link;
        capacity.exchange_load = max(capacity.exchange_load, bisection_load * groups_per_link);
        capacity.neighbour_load = max(capacity.neighbour_load, groups_per_link);
        capacity.hops += spacing * (wraps ? near_half : length - 1);
        capacity.neighbour_hops = spacing;
    }
    if (span->sparse) /* every step then takes a link along each axis */
        capacity.rings /= (span->length[0] > 1) + (span->length[1] > 1) + (span->length[2] > 1);
    if (span->twisted && shape_chips(span->length) == shape_chips(span->slice))
        apply_twist(span, &capacity);
    return capacity;
}
