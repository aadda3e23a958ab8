#include "run/probe.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <sys/param.h>

/* The build defines each macro as the address of the probe, or as NULL. */
const probe_entry probe_table[] = {[PROBE_CUDA] = {"cuda", "hip", "FLITWISE_CUDA", CUDA_PROBE},
                                   [PROBE_VERBS] = {"verbs", "verbs", "libibverbs", VERBS_PROBE},
                                   [PROBE_NCCL] = {"nccl", "rccl", "FLITWISE_NCCL", NCCL_PROBE},
                                   [PROBE_MPI] = {"mpi", "mpi", "MPI", MPI_PROBE}};
_Static_assert(COUNT_OF(probe_table) == PROBE_COUNT, "each probe needs a row");

const char *probe_word(const session *run, probe_id id)
{
    return run->is_amd ? probe_table[id].amd_word : probe_table[id].word;
}

void set_largest_size(session *run, probe_id id, int64_t wanted_bytes, double room_bytes)
{
    double min_room_bytes = min_in_use(run, room_bytes);
    run->max_bytes[id] = wanted_bytes;
    if (min_room_bytes >= (double)wanted_bytes)
        return;
    run->max_bytes[id] = INT64_C(1) << ilogb(min_room_bytes);
    record_warning("the %s probe stops at %s, as there is too little free memory",
                   probe_word(run, id), bytes_text((double)run->max_bytes[id]).text);
}

static bool discover(session *run, probe_id id, model_error *why_not)
{
    if (probe_table[id].probe)
        return probe_table[id].probe->discover(run, why_not);
    return error_set(why_not,
                     "calibrate was built without %s; see docs/measuring.md, and build again",
                     probe_table[id].library);
}

static void discover_all(session *run, bool *is_found, model_error *reasons)
{
    watchdog_stage(STAGE_SETTING_UP, "discovering the hardware");
    is_found[PROBE_CUDA] = discover(run, PROBE_CUDA, &reasons[PROBE_CUDA]);
    run->is_amd = team_max(run->world, run->here.has_amd_gpus) > 0;
    reasons[PROBE_NCCL] = reasons[PROBE_CUDA]; /* it needs the GPUs */
    is_found[PROBE_NCCL] = is_found[PROBE_CUDA] && discover(run, PROBE_NCCL, &reasons[PROBE_NCCL]);
    /* The library and its version decide which files hold the settings, which verbs then obeys. */
    settings_read(probe_word(run, PROBE_NCCL), run->nccl_version);
    is_found[PROBE_VERBS] = discover(run, PROBE_VERBS, &reasons[PROBE_VERBS]);
    is_found[PROBE_MPI] = discover(run, PROBE_MPI, &reasons[PROBE_MPI]);
    cluster_discover(run);
}

static bool is_wanted(const session *run, probe_id id)
{
    return !run->options.names_probes || run->options.is_named[id];
}

/* RDMA is not worth losing most nodes for, and one node cannot show a network. */
static int min_nodes_for(const session *run, probe_id id)
{
    return id == PROBE_VERBS ? MAX((nodes_in_use(run) + 1) / 2, 2) : 1;
}

/* A node that lacks a GPU that most have would otherwise cost every node one. */
static void leave_out_if_short_of_gpus(session *run)
{
    int own_gpus = local_size(run, GPU_RANKS);
    int nodes_with_more = 0;
    for (int i = 0, nodes = nodes_in_use(run); i < nodes; i++)
        nodes_with_more += run->nodes[i].rank_count[GPU_RANKS] > own_gpus;
    model_error why;
    error_set(&why, "its ranks have %s, but most nodes have more",
              count_text(own_gpus, "GPU").text);
    leave_out_if_failed(run, 2 * nodes_with_more > nodes_in_use(run), 1, &why);
}

static void settle_domains(session *run)
{
    static const model_error why = {
        .message = "its GPU has not joined the NVLink fabric, which would stop NCCL from using "
                   "NVLink between nodes; see Fabric in `nvidia-smi -q`"};
    if (run->runs[PROBE_NCCL])
        leave_out_if_failed(run, !run->has_joined_fabric, (nodes_in_use(run) + 1) / 2, &why);
    run->knows_domains = min_in_use(run, run->nodes[run->own_node].fabric.is_known) > 0;
}

/* Gives every rank the worst readiness on the nodes in use, and its reason, which names the node if
 * ranks differ. */
static readiness worst_readiness(session *run, readiness mine, model_error *why_not)
{
    if (!is_in_use(run))
        mine = PROBE_READY;
    readiness worst = (readiness)team_max(run->world, mine);
    if (team_max(run->world, mine != worst) > 0 && mine == worst)
        error_prefix(why_not, "on %s, ", run->nodes[run->own_node].name);
    if (worst != PROBE_READY)
        team_all_ok(run->world, mine != worst, why_not);
    return worst;
}

static bool prepare(session *run, probe_id id, bool is_found, model_error *why_not)
{
    watchdog_stage(STAGE_SETTING_UP, "preparing the %s probe", probe_word(run, id));
    readiness state = worst_readiness(run, is_found ? PROBE_READY : PROBE_UNABLE, why_not);
    if (state == PROBE_READY) {
        state = probe_table[id].probe->prepare(run, why_not);
        leave_out_if_failed(run, state == PROBE_BLOCKED, min_nodes_for(run, id), why_not);
        state = worst_readiness(run, state, why_not);
    }
    if (state == PROBE_BLOCKED || (state == PROBE_UNABLE && run->options.is_named[id]))
        return false;
    run->runs[id] = state == PROBE_READY;
    if (!run->runs[id])
        record_skipped(probe_word(run, id), why_not->message);
    return true;
}

bool probes_prepare(session *run, model_error *error)
{
    model_error reasons[PROBE_COUNT] = {0};
    bool is_found[PROBE_COUNT];
    discover_all(run, is_found, reasons);
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (is_wanted(run, id))
            leave_out_if_failed(run, !is_found[id], min_nodes_for(run, id), &reasons[id]);
    if (is_wanted(run, PROBE_NCCL))
        leave_out_if_short_of_gpus(run);
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (is_wanted(run, id) && !prepare(run, id, is_found[id], &reasons[id]))
            return error_set(error, "the %s probe cannot run: %s", probe_word(run, id),
                             reasons[id].message);
    settle_domains(run);
    return true;
}
