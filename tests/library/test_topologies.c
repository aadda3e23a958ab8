/* Rings in link graphs, and the shapes and distances of tori. */
#include "harness.h"
#include "machines.h"

#include <stdio.h>
#include <string.h>

/* An ideal ring's bus bandwidth is one link's payload rate for each ring. */
static double ring_count(const model_system *system, int ranks, const int *accelerators)
{
    model_link link = MODEL_LINK_INIT;
    ck_assert_int_eq(model_system_tier(system, 0, NULL, &link), MODEL_OK);
    model_query query = QUERY(ALL_GATHER, ranks, GIB, .algorithm = MODEL_ALGORITHM_RING);
    double transfer_s = predict_members(system, &query, accelerators, NULL).transfer_s;
    return (double)GIB * (ranks - 1) / ranks / transfer_s /
           (link.line_rate_bytes_per_s * model_link_efficiency(&link, (double)GIB));
}

static const struct {
    const char *system;
    int ranks;
    int accelerators[8];
    double rings;
} ring_cases[] = {
    {"dgx1-v100", 8, {0, 1, 2, 3, 4, 5, 6, 7}, 6},
    {"dgx1-v100", 4, {0, 1, 2, 3}, 4},
    {"dgx1-v100", 4, {0, 1, 4, 5}, 2}, /* a square with two single links */
    {"dgx1-v100", 2, {0, 1}, 1},
    {"dgx1-v100", 2, {0, 3}, 2},
    {"dgx1-p100", 8, {0, 1, 2, 3, 4, 5, 6, 7}, 4},
    {"dgx1-p100", 4, {4, 5, 6, 7}, 3},
    {"dgx1-p100", 3, {0, 1, 2}, 2},
    {"amd-mi250x", 2, {0, 1}, 4},
};

START_TEST(a_subset_has_the_rings_that_its_links_form)
{
    model_system *preset = open_system(ring_cases[_i].system);
    model_system *system = derive(preset, "library", "ideal");
    assert_close(ring_count(system, ring_cases[_i].ranks, ring_cases[_i].accelerators),
                 ring_cases[_i].rings);
    model_system_close(system);
    model_system_close(preset);
}
END_TEST

START_TEST(a_pair_with_no_link_falls_back_to_pcie)
{
    model_system *system = open_system("extends: dgx1-v100\nlibrary: ideal");
    model_system *narrow = derive(system, "nvlink.via.lanes", "x8");
    static const int unlinked[] = {0, 5};
    double rings = ring_count(system, 2, unlinked);
    ck_assert_double_lt(rings, 1);
    assert_close(ring_count(narrow, 2, unlinked), rings / 2);
    model_system_close(narrow);
    model_system_close(system);
}
END_TEST

/* Every link of a complete graph can be in a ring, up to the size where the search is exact. */
START_TEST(a_complete_graph_has_a_ring_for_each_peer)
{
    char yaml[512];
    char *end =
        yaml + sprintf(yaml, "library: ideal\nper_node: %d\ninner:\n  topology: graph\n", _i);
    end = stpcpy(end, "  link: {rate: 1 GB/s}\n  matrix: ");
    for (int cell = 0; cell < _i * _i; cell++)
        end += sprintf(end, "%d%c", cell / _i != cell % _i, cell % _i == _i - 1 ? ';' : ' ');
    model_system *system = open_system(yaml);
    assert_close(ring_count(system, _i, NULL), _i - 1);
    model_system_close(system);
}
END_TEST

static const struct {
    const char *system;
    int chips;
    int slice[MODEL_MAX_AXES];
    unsigned wrapped_axes;
} usual_slices[] = {
    {"tpu-v4", 4, {2, 2, 1}, 0},      {"tpu-v4", 8, {2, 2, 2}, 0},
    {"tpu-v4", 16, {2, 2, 4}, 0},     {"tpu-v4", 32, {2, 4, 4}, 0},
    {"tpu-v4", 64, {4, 4, 4}, 7},     {"tpu-v5p", 128, {4, 4, 8}, 7},
    {"tpu-v5p", 512, {8, 8, 8}, 7},   {"tpu-v5e", 8, {2, 4, 1}, 0},
    {"tpu-v5e", 64, {8, 8, 1}, 0},    {"tpu-v5e", 128, {8, 16, 1}, 2},
    {"tpu-v6e", 256, {16, 16, 1}, 3}, {"tpu-v3", 1024, {32, 32, 1}, 3},
};

START_TEST(slices_wrap_by_the_published_rules)
{
    model_system *system = open_system(usual_slices[_i].system);
    model_query query = QUERY(ALL_REDUCE, usual_slices[_i].chips, GIB);
    model_group *group = NULL;
    model_placement placed = MODEL_PLACEMENT_INIT;
    ck_assert_int_eq(model_group_prepare(system, &query, NULL, &group, NULL), MODEL_OK);
    ck_assert_int_eq(model_group_placement(group, &placed), MODEL_OK);
    ck_assert_mem_eq(placed.slice, usual_slices[_i].slice, sizeof placed.slice);
    ck_assert_uint_eq(placed.wrapped_axes, usual_slices[_i].wrapped_axes);
    model_group_close(group);
    model_system_close(system);
}
END_TEST

enum {
    MAX_CHIPS = 4096
};

/* Going round a short axis of a twisted torus comes out half way along each long one. */
static int twisted_neighbour(const int *shape, int chip, int axis, int direction)
{
    int at[MODEL_MAX_AXES] = {chip % shape[0], chip / shape[0] % shape[1],
                              chip / shape[0] / shape[1]};
    at[axis] += direction;
    bool twists = shape[axis] == shape[0] && (at[axis] < 0 || at[axis] == shape[axis]);
    for (int i = 0; i < MODEL_MAX_AXES; i++)
        at[i] = (at[i] + shape[i] + (twists && shape[i] > shape[0] ? shape[0] : 0)) % shape[i];
    return at[0] + shape[0] * (at[1] + shape[1] * at[2]);
}

/* Breadth first from one chip, which sees what any other does. Returns the diameter. */
static int search_twisted(const int *shape, double *mean_hops)
{
    int hops[MAX_CHIPS];
    int queue[MAX_CHIPS] = {0};
    int found = 1;
    memset(hops, -1, sizeof hops);
    hops[0] = 0;
    double total_hops = 0;
    for (int head = 0; head < found; head++) {
        total_hops += hops[queue[head]];
        for (int link = 0; link < 2 * MODEL_MAX_AXES; link++) {
            int next = twisted_neighbour(shape, queue[head], link / 2, link % 2 ? 1 : -1);
            if (hops[next] < 0) {
                hops[next] = hops[queue[head]] + 1;
                queue[found++] = next;
            }
        }
    }
    *mean_hops = total_hops / found;
    return hops[queue[found - 1]];
}

static const int twisted_shapes[][MODEL_MAX_AXES] = {
    {4, 4, 8}, {4, 8, 8}, {8, 8, 16}, {8, 16, 16}, {12, 12, 24}};

/* All of its links are alike, so an all-to-all spreads its bytes x hops evenly over them. */
START_TEST(a_twisted_torus_has_the_distances_that_a_search_finds)
{
    const int *shape = twisted_shapes[_i];
    double mean_hops;
    int diameter = search_twisted(shape, &mean_hops);
    model_query query = QUERY(ALLTOALL, shape[0] * shape[1] * shape[2], GIB, .twisted = true,
                              .slice = {shape[2], shape[0], shape[1]});
    model_prediction got = predict_on(TORUS_3D, &query);
    assert_close(got.latency_s, diameter * HOP_S);
    assert_close(got.transfer_s, (double)GIB * mean_hops / (6 * LINK_BYTES_PER_S));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("topologies", &tests);
    add_table_test(tests, a_subset_has_the_rings_that_its_links_form, ring_cases);
    tcase_add_test(tests, a_pair_with_no_link_falls_back_to_pcie);
    tcase_add_loop_test(tests, a_complete_graph_has_a_ring_for_each_peer, 2, 9);
    add_table_test(tests, slices_wrap_by_the_published_rules, usual_slices);
    add_table_test(tests, a_twisted_torus_has_the_distances_that_a_search_finds, twisted_shapes);
    return suite;
}
