/* One group has one answer, whether it is given by a stride, a mesh or a rank list, and groups that
 * run together cost what the slowest does. */
#include "trial.h"

#include <math.h>

enum {
    MESHES_PER_SYSTEM = 30,
    MAX_DEVICES = 640
};

static const char CURVE[] = "all_reduce ranks=16 nodes=2 scale=1.2 from=1048576 2 2 3 2";

static unsigned next_random(unsigned *state, unsigned count)
{
    *state = *state * 1664525U + 1013904223U;
    return (*state >> 8) % count;
}

static model_status predict_prepared(const model_system *system, const model_query *query,
                                     const int *accelerators, model_prediction *prediction)
{
    model_group *group = NULL;
    model_status status = try_prepare(system, query, accelerators, NULL, &group, NULL);
    if (status == MODEL_OK) {
        model_group_predict(group, query->bytes, prediction);
        assert_close(model_group_time_s(group, query->bytes), prediction->time_s);
    }
    model_group_close(group);
    return status;
}

/* The slowest of the mesh's groups, each given as a rank list. Its time is NaN if one is refused.
 */
static model_prediction slowest_listed(const model_system *system, const model_query *by_mesh)
{
    model_query query = *by_mesh;
    query.stride = 0;
    model_prediction slowest = MODEL_PREDICTION_INIT;
    for (int sibling = 0; sibling < by_mesh->siblings; sibling++) {
        int stride = by_mesh->stride;
        int accelerators[MAX_DEVICES];
        for (int rank = 0; rank < query.ranks; rank++)
            accelerators[rank] =
                (sibling / stride * query.ranks + rank) * stride + sibling % stride;
        model_prediction one = MODEL_PREDICTION_INIT;
        if (predict_prepared(system, &query, accelerators, &one) != MODEL_OK)
            return (model_prediction){.time_s = NAN};
        slowest.time_s = fmax(slowest.time_s, one.time_s);
        slowest.high_s = fmax(slowest.high_s, one.high_s);
    }
    return slowest;
}

static model_query random_mesh_query(unsigned *state)
{
    static const int choices[] = {1, 2, 2, 3, 4, 4, 5, 6, 8, 8, 12, 16, 24, 64};
    int lengths[3];
    do
        for (int i = 0; i < 3; i++)
            lengths[i] = choices[next_random(state, COUNT_OF(choices))];
    while (lengths[1] == 1 || lengths[0] * lengths[2] > 32 ||
           lengths[0] * lengths[1] * lengths[2] > MAX_DEVICES);
    model_query query = MODEL_QUERY_INIT;
    query.op = (model_op)next_random(state, MODEL_P2P + 1);
    query.bytes = INT64_C(1) << next_random(state, 32);
    ck_assert_int_eq(model_query_span_mesh(&query, lengths, 3, 0x2, NULL), MODEL_OK);
    return query;
}

static void check_meshes(const model_system *system, unsigned seed)
{
    for (int i = 0; i < MESHES_PER_SYSTEM; i++) {
        model_query query = random_mesh_query(&seed);
        model_prediction listed = slowest_listed(system, &query);
        model_prediction direct = MODEL_PREDICTION_INIT;
        model_prediction prepared = MODEL_PREDICTION_INIT;
        ck_assert_int_eq(model_predict(system, &query, &direct) != MODEL_OK,
                         isnan(listed.time_s) != 0);
        if (isnan(listed.time_s))
            continue;
        model_prediction quick = MODEL_PREDICTION_INIT;
        ck_assert_int_eq(model_predict_without_interval(system, &query, &quick), MODEL_OK);
        ck_assert(quick.time_s == direct.time_s && quick.algorithm == direct.algorithm);
        ck_assert_int_eq(predict_prepared(system, &query, NULL, &prepared), MODEL_OK);
        /* A prepared group may miss a candidate that wins by under a part in a thousand. */
        ck_assert_msg(fabs(direct.time_s / listed.time_s - 1) < 1e-3 &&
                          fabs(prepared.time_s / listed.time_s - 1) < 1e-9 &&
                          fabs(prepared.high_s / listed.high_s - 1) < 1e-9,
                      "%s: op %d of %lld on %d ranks, stride %d, %d siblings: %g, %g and %g s",
                      model_system_name(system), query.op, (long long)query.bytes, query.ranks,
                      query.stride, query.siblings, direct.time_s, prepared.time_s, listed.time_s);
    }
}

START_TEST(a_mesh_costs_what_the_slowest_of_its_rank_lists_does)
{
    model_system *stock = open_preset(_i);
    model_system *calibrated = derive(stock, "library.correction.curves", CURVE);
    check_meshes(stock, 2 * (unsigned)_i);
    check_meshes(calibrated, 2 * (unsigned)_i + 1);
    model_system_close(calibrated);
    model_system_close(stock);
}
END_TEST

/* The siblings, and the first accelerator of the one that must decide. */
static const struct {
    const char *system;
    model_op op;
    int ranks, stride, siblings, slowest_first;
} meshes[] = {
    {"gb200-nvl72", MODEL_ALLTOALL, 64, 1, 2, 64},   /* the second straddles two racks */
    {"gb200-nvl72", MODEL_ALL_REDUCE, 2, 64, 1, 0},  /* alone, it stays in one */
    {"gb200-nvl72", MODEL_ALL_GATHER, 128, 1, 1, 0}, /* 72 and 56, and not 2 x 64 */
    {"dgx-h100", MODEL_ALL_GATHER, 6, 1, 4, 6},
    {"dgx-h100", MODEL_ALL_GATHER, 6, 1, 1 << 20, 8190}, /* it straddles two pods */
};

START_TEST(the_group_that_straddles_most_decides)
{
    model_system *system = open_system(meshes[_i].system);
    model_query query = {sizeof query, meshes[_i].op, meshes[_i].ranks, GIB,
                         .siblings = meshes[_i].siblings};
    int accelerators[128];
    for (int rank = 0; rank < query.ranks; rank++)
        accelerators[rank] = meshes[_i].slowest_first + rank * meshes[_i].stride;
    model_prediction listed = MODEL_PREDICTION_INIT;
    model_prediction strided = MODEL_PREDICTION_INIT;
    ck_assert_int_eq(predict_prepared(system, &query, accelerators, &listed), MODEL_OK);
    query.stride = meshes[_i].stride;
    ck_assert_int_eq(model_predict(system, &query, &strided), MODEL_OK);
    ck_assert_double_eq_tol(strided.time_s / listed.time_s, 1, 1e-9);
    model_system_close(system);
}
END_TEST

/* Siblings 0 and 2 both have 2, 1 and 1 ranks in their nodes, but not the same ranks together. */
START_TEST(a_traffic_matrix_tells_siblings_of_one_shape_apart)
{
    static const double traffic[] = {0, 20, 1, 50, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0};
    model_system *system = open_system("gaudi3");
    model_query query = QUERY(ALLTOALL, 4, GIB, .siblings = 6);
    double slowest_s = 0;
    for (int first = 0; first < 6; first++) {
        int accelerators[] = {first, first + 6, first + 12, first + 18};
        slowest_s = fmax(slowest_s, predict_members(system, &query, accelerators, traffic).time_s);
    }
    query.stride = 6;
    assert_close(predict_members(system, &query, NULL, traffic).time_s, slowest_s);
    model_system_close(system);
}
END_TEST

/* Siblings that the same links hold differ only by rounding, and must not use up a group's table.
 */
START_TEST(a_prepared_mesh_has_the_time_of_its_slowest_sibling)
{
    random_start(_i);
    model_system *preset = open_preset(_i);
    model_system *system = random_variant(preset);
    for (int i = 0; i < 40; i++) {
        model_query query = QUERY(ALL_REDUCE, (int)random_magnitude(2, 1e6), 1,
                                  .stride = random_int(3, 9), .siblings = 30);
        model_group *group = NULL;
        if (model_group_prepare(system, &query, NULL, &group, NULL) != MODEL_OK)
            continue;
        for (; query.bytes <= MODEL_MAX_BYTES; query.bytes *= 16)
            require(
                is_close(model_group_time_s(group, query.bytes), predict(system, &query).time_s),
                "%s", query_text(system, &query));
        model_group_close(group);
    }
    model_system_close(system);
    model_system_close(preset);
}
END_TEST

/* One sibling is the slowest only close to the size at which it changes protocol. */
START_TEST(a_prepared_mesh_finds_a_sibling_that_is_briefly_the_slowest)
{
    model_system *system = open_system("aws-p6-b200");
    model_query query = QUERY(ALL_REDUCE, 7, 1024, .stride = 1, .siblings = 5);
    model_group *group = NULL;
    ck_assert_int_eq(model_group_prepare(system, &query, NULL, &group, NULL), MODEL_OK);
    for (; query.bytes < GIB; query.bytes += query.bytes / 200)
        assert_close(model_group_time_s(group, query.bytes), predict(system, &query).time_s);
    model_group_close(group);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("siblings", &tests);
    add_preset_test(tests, a_mesh_costs_what_the_slowest_of_its_rank_lists_does);
    add_table_test(tests, the_group_that_straddles_most_decides, meshes);
    tcase_add_test(tests, a_traffic_matrix_tells_siblings_of_one_shape_apart);
    add_preset_test(tests, a_prepared_mesh_has_the_time_of_its_slowest_sibling);
    tcase_add_test(tests, a_prepared_mesh_finds_a_sibling_that_is_briefly_the_slowest);
    return suite;
}
