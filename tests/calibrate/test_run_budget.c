/* The real plan, schedule and sweeps of a job of 128 nodes, simulated in one process on a clock of
 * its own. A call takes what dgx-h100 predicts. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for syscall() */
#include "calibrate/launch.h"

#include "measure/support/allocate.h"
#include "probes/collective.h"

#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    NODES = 128,
    GPUS_PER_NODE = 8
};

static const int64_t MAX_BYTES = 1 << 30;
static double now_s;
static double connecting_s; /* of the largest groups, and again of their first all-to-all */
static double slowdown;
static model_system *planted;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC_RAW)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){(time_t)now_s, (long)(1e9 * (now_s - floor(now_s)))};
    return 0;
}

typedef struct simulated_group {
    collective base;
    const task_spec *task;
    bool has_all_connections;
} simulated_group;

static double connecting_s_of(const task_spec *task)
{
    return task->nodes >= 16 ? connecting_s : 3;
}

static double time_calls(void *context, int64_t bytes, int calls)
{
    simulated_group *self = context;
    model_query query = {sizeof query, self->base.op, self->task->nodes * self->task->per_node,
                         bytes, .nodes = self->task->nodes};
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict(planted, &query, &prediction) != MODEL_OK)
        abort();
    double total_s = calls * slowdown * prediction.time_s;
    if (query.op == MODEL_ALLTOALL && !self->has_all_connections)
        total_s += connecting_s_of(self->task);
    self->has_all_connections |= query.op == MODEL_ALLTOALL;
    now_s += total_s;
    return total_s / calls;
}

static void simulate_task(session *run, const task_spec *task)
{
    simulated_group group = {{team_of_one(), .bench.time_s = time_calls}, task, false};
    now_s += connecting_s_of(task);
    sweep_collectives(run, run->world, task, &group.base);
}

static void simulate_run(double budget_s)
{
    cluster_node nodes[NODES];
    for (int i = 0; i < NODES; i++)
        nodes[i] =
            (cluster_node){"", i * GPUS_PER_NODE, {GPUS_PER_NODE, GPUS_PER_NODE}, .domain = i};
    session *run = allocate(1, sizeof *run);
    run->options = (run_options){.budget_s = budget_s, .timeout_s = 30};
    run->is_root = true;
    run->world = team_of_one();
    run->nodes = nodes;
    run->node_count = NODES;
    order_nodes(run);
    run->here.gpu_count = GPUS_PER_NODE;
    run->runs[PROBE_NCCL] = true;
    run->max_bytes[PROBE_NCCL] = MAX_BYTES;
    record_start("node0", true);
    now_s = 9; /* the search for slow nodes has taken this */
    model_error error;
    ck_assert(system("mkdir out") == 0 && record_open("out", &error));
    ck_assert_int_eq(model_system_open("dgx-h100", &planted, NULL), MODEL_OK);
    plan_make(run);
    plan_run(run, budget_s, simulate_task);
    free(run->tasks);
    model_system_close(planted);
    free(run);
}

static void assert_main_ops_reach_the_top(int nodes)
{
    static const model_op ops[] = {MODEL_ALL_REDUCE, MODEL_ALL_GATHER, MODEL_ALLTOALL};
    const sample_list *all = measured();
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        timing_of(all, (measurement){.query = {.op = ops[i],
                                               .ranks = nodes * GPUS_PER_NODE,
                                               .bytes = MAX_BYTES,
                                               .nodes = nodes},
                                     .layer = LAYER_NCCL,
                                     .memory = MEMORY_DEVICE});
}

static const struct {
    double budget_s;
    double connecting_s;
    double slowdown;
} jobs[] = {{300, 20, 1}, {300, 60, 1}, {300, 20, 20}, {90, 20, 1}};

START_TEST(the_whole_job_is_timed_first)
{
    connecting_s = jobs[_i].connecting_s;
    slowdown = jobs[_i].slowdown;
    simulate_run(jobs[_i].budget_s);
    ck_assert_int_eq(measured()->items->timing.query.nodes, NODES);
    assert_main_ops_reach_the_top(NODES);
    assert_main_ops_reach_the_top(1);
    ck_assert_double_le(now_s, jobs[_i].budget_s + 2 * connecting_s); /* nothing stops connecting */
}
END_TEST

static const struct {
    int sizes[3]; /* in nodes of 4 GPUs */
    int nodes_timed;
} racks[] = {
    {{18, 17}, 35}, {{18, 18, 17}, 53}, {{18, 17, 17}, 52}, {{18, 18, 2}, 36}, {{4, 3}, 6}};

START_TEST(the_whole_job_spans_racks_that_are_nearly_even)
{
    cluster_node nodes[NODES];
    session *run = allocate(1, sizeof *run);
    run->nodes = nodes;
    run->max_bytes[PROBE_NCCL] = MAX_BYTES;
    run->size_step = 2;
    for (int rack = 0; rack < 3; rack++)
        for (int i = 0; i < racks[_i].sizes[rack]; i++)
            nodes[run->node_count++] = (cluster_node){.domain = rack};
    order_nodes(run);
    speed_estimate guess = {1, 1e-5, 1e11};
    plan_groups(run, PROBE_NCCL, 4, guess, guess);
    ck_assert_int_eq(run->tasks->nodes, racks[_i].nodes_timed);
    free(run->tasks);
    free(run);
}
END_TEST

Suite *make_suite(void)
{
    if (!has_probe("nccl"))
        skip_suite("it needs the nccl probe");
    Suite *suite = suite_create("the time budget");
    TCase *tests = scratch_case(suite, "budget");
    tcase_add_loop_test(tests, the_whole_job_is_timed_first, 0, COUNT_OF(jobs));
    tcase_add_loop_test(tests, the_whole_job_spans_racks_that_are_nearly_even, 0, COUNT_OF(racks));
    return suite;
}
