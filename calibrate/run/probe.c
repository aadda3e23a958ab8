#include "run/probe.h"

#include "measure/support/allocate.h"
#include "run/bad_nodes.h"
#include "run/domains.h"
#include "run/nvml_library.h"
#include "run/settings.h"
#include "run/watchdog.h"

#include <stdlib.h>

/* The build defines each macro as the address of the probe, or as NULL. */
const probe_entry probe_table[] = {[PROBE_CUDA] = {"cuda", "hip", "FLITWISE_CUDA", CUDA_PROBE},
                                   [PROBE_VERBS] = {"verbs", "verbs", "libibverbs", VERBS_PROBE},
                                   [PROBE_NCCL] = {"nccl", "rccl", "FLITWISE_NCCL", NCCL_PROBE},
                                   [PROBE_MPI] = {"mpi", "mpi", "MPI", MPI_PROBE}};
_Static_assert(COUNT_OF(probe_table) == PROBE_COUNT, "each probe needs a row");

const char *probe_word(const session *self, probe_id id)
{
    return self->is_amd ? probe_table[id].amd_word : probe_table[id].word;
}

static bool discover(session *self, probe_id id, model_error *why_not)
{
    const probe *implementation = probe_table[id].probe;
    if (!implementation)
        return error_set(why_not,
                         "calibrate was built without %s; see docs/measuring.md, and build again",
                         probe_table[id].library);
    return !implementation->discover || implementation->discover(self, why_not);
}

static bool is_wanted(const session *self, probe_id id)
{
    return !self->options->names_probes || self->options->is_named[id];
}

/* RDMA is not worth losing most nodes for, and one node cannot show a network. */
static int min_nodes_for(const session *self, probe_id id)
{
    int half = (cluster_size(&self->nodes) + 1) / 2;
    return id != PROBE_VERBS ? 1 : half > 2 ? half : 2;
}

/* Gives every rank the worst readiness on the nodes in use, and its reason, which names the node if
 * ranks differ. */
static readiness worst_readiness(session *self, readiness mine, model_error *why_not)
{
    if (cluster_own_position(&self->nodes) < 0)
        mine = PROBE_READY;
    readiness worst = (readiness)team_max(self->world, mine);
    if (team_max(self->world, mine != worst) > 0 && mine == worst)
        error_prefix(why_not, "on %s, ", self->nodes.nodes[self->nodes.own_node].name);
    if (worst != PROBE_READY)
        team_all_ok(self->world, mine != worst, why_not);
    return worst;
}

static void discover_all(session *self, bool *is_found, model_error *reasons)
{
    watchdog_stage(STAGE_SETTING_UP, "discovering the hardware");
    json_put_text(self->versions, "flitwise", model_version());
    is_found[PROBE_CUDA] = discover(self, PROBE_CUDA, &reasons[PROBE_CUDA]);
    self->is_amd = team_max(self->world, self->here.vendor && self->here.vendor->is_amd) > 0;
    is_found[PROBE_NCCL] = discover(self, PROBE_NCCL, &reasons[PROBE_NCCL]);
    /* The library and its version decide which files hold the settings, which verbs then obeys. */
    settings_read(probe_word(self, PROBE_NCCL), self->nccl_version, self->results);
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (id != PROBE_CUDA && id != PROBE_NCCL)
            is_found[id] = discover(self, id, &reasons[id]);
    if (self->world->operations)
        json_put_text(self->versions, "mpi", self->world->operations->version);
    nvml_describe_gpus(&self->here);
    self->nodes = cluster_discover(self->world, &self->here);
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (is_wanted(self, id))
            leave_out_if_failed(self, !is_found[id], min_nodes_for(self, id), &reasons[id]);
    if (is_wanted(self, PROBE_NCCL))
        leave_out_if_short_of_gpus(self);
}

static readiness prepare(session *self, probe_id id, model_error *why_not)
{
    readiness mine = probe_table[id].probe->prepare(self, why_not);
    leave_out_if_failed(self, mine == PROBE_BLOCKED, min_nodes_for(self, id), why_not);
    return worst_readiness(self, mine, why_not);
}

bool probes_prepare(session *self, model_error *error)
{
    const run_options *options = self->options;
    model_error reasons[PROBE_COUNT];
    bool is_found[PROBE_COUNT];
    discover_all(self, is_found, reasons);
    for (probe_id id = 0; id < PROBE_COUNT; id++) {
        if (!is_wanted(self, id))
            continue;
        watchdog_stage(STAGE_SETTING_UP, "preparing the %s probe", probe_word(self, id));
        model_error *why_not = &reasons[id];
        readiness state = worst_readiness(self, is_found[id] ? PROBE_READY : PROBE_UNABLE, why_not);
        if (state == PROBE_READY)
            state = prepare(self, id, why_not);
        if (state == PROBE_BLOCKED || (state == PROBE_UNABLE && options->is_named[id]))
            return error_set(error, "the %s probe cannot run: %s", probe_word(self, id),
                             why_not->message);
        self->runs[id] = state == PROBE_READY;
        if (!self->runs[id])
            record_skipped(self->results, probe_word(self, id), why_not->message);
    }
    domains_find(self);
    return true;
}

static plan plan_with_step(session *self, int size_step)
{
    plan tasks = {0};
    self->size_step = size_step;
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (self->runs[id])
            probe_table[id].probe->plan(self, &tasks);
    plan_sort(&tasks);
    return tasks;
}

static void record_task(const session *self, const task *job)
{
    json_t *row = record_add(self->results, "plan");
    json_put_text(row, "probe", probe_word(self, job->probe));
    json_put_text(row, "task", job->label);
    json_put_integer(row, "curves", job->curves);
    json_put_integer(row, "largest_bytes", job->max_bytes);
    json_put_number(row, "expected_s", job->expected_s);
}

plan probes_plan(session *self)
{
    /* Fewer repeats can shrink a plan 3-fold. A plan that is longer skips every other size. */
    const double max_plan_s = 3 * self->options->budget_s;
    int planner = cluster_node_at(&self->nodes, 0)->first_rank;
    plan tasks = {0};
    if (self->world->rank == planner) {
        tasks = plan_with_step(self, 2);
        if (plan_expected_s(&tasks) > max_plan_s) {
            free(tasks.tasks);
            tasks = plan_with_step(self, 4);
        }
    }
    team_broadcast(self->world, &self->size_step, sizeof self->size_step, planner);
    team_broadcast(self->world, &tasks.count, sizeof tasks.count, planner);
    if (!tasks.tasks)
        tasks.tasks = allocate(tasks.count + 1, sizeof(task));
    team_broadcast(self->world, tasks.tasks, tasks.count * sizeof(task), planner);
    for (size_t i = 0; self->results && i < tasks.count; i++)
        record_task(self, &tasks.tasks[i]);
    if (self->runs[PROBE_NCCL] && tasks.tasks->nodes < cluster_size(&self->nodes))
        record_warning(self->results,
                       "the largest group has %d of the %d nodes, since the model takes a group to "
                       "have equally many in each NVLink domain",
                       tasks.tasks->nodes, cluster_size(&self->nodes));
    return tasks;
}
