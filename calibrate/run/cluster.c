#include "run/cluster.h"

#include "measure/support/allocate.h"
#include "measure/support/names.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

const char *own_node_name(void)
{
    static char host[NODE_NAME_BYTES];
    gethostname(host, sizeof host - 1);
    const char *slurm_name = getenv("SLURMD_NODENAME");
    return slurm_name && slurm_name[0] ? slurm_name : host;
}

/* The GPU's fabric, as NCCL takes it under its NCCL_MNNVL_* settings. */
static gpu_fabric fabric_of(const found_gpu *gpu)
{
    if (setting_number("NCCL_MNNVL_ENABLE") == 0)
        return (gpu_fabric){.is_known = true};
    gpu_fabric fabric = gpu->fabric;
    long long given_uuid = setting_number("NCCL_MNNVL_UUID");
    if (given_uuid != SETTING_UNSET)
        fabric.cluster_uuid[0] = fabric.cluster_uuid[1] = (uint64_t)given_uuid;
    if (setting_number("NCCL_MNNVL_CLIQUE_ID") >= 0)
        fabric.clique_id = (unsigned)setting_number("NCCL_MNNVL_CLIQUE_ID");
    fabric.has_joined &= fabric.cluster_uuid[0] || fabric.cluster_uuid[1];
    return fabric;
}

/* The same text for all nodes that NVLink joins, as in an NVL72 rack. */
static const char *domain_key(const cluster_node *node)
{
    const gpu_fabric *fabric = &node->fabric;
    if (!fabric->has_joined)
        return lasting_text("rank %d", node->first_rank);
    return lasting_text("%" PRIx64 " %" PRIx64 " %u", fabric->cluster_uuid[0],
                        fabric->cluster_uuid[1], fabric->clique_id);
}

static void find_nodes(session *run)
{
    cluster_node mine = {.first_rank = run->world->rank, .settings_hash = settings_hash()};
    snprintf(mine.name, sizeof mine.name, "%s", own_node_name());
    gethostname(mine.host, sizeof mine.host - 1);
    memcpy(mine.gpu_model, run->here.gpus->model, sizeof mine.gpu_model);
    mine.fabric = fabric_of(run->here.gpus);
    for (int i = 0; i < run->here.port_count; i++)
        mine.active_ports += !run->here.ports[i].facts.is_down;
    cluster_node *all = team_gather(run->world, &mine, sizeof mine);
    name_list names = {0};
    name_list domains = {0};
    for (int rank = 0; rank < run->world->size; rank++) {
        char name[2 * NODE_NAME_BYTES];
        snprintf(name, sizeof name, "%s %s", all[rank].name, all[rank].host);
        int index = (int)name_list_position(&names, name);
        if (index == run->node_count) {
            run->nodes = grow(run->nodes, (size_t)run->node_count++, sizeof mine);
            run->nodes[index] = all[rank];
            run->nodes[index].domain = (int)name_list_position(&domains, domain_key(&all[rank]));
        }
        int local_rank = run->nodes[index].rank_count[ALL_RANKS]++;
        if (rank == run->world->rank) {
            run->own_node = index;
            run->local_rank[ALL_RANKS] = local_rank;
        }
    }
    name_list_clear(&names);
    name_list_clear(&domains);
    free(all);
}

/* A rank may see all of its node's GPUs or only its own, so ranks compare PCI bus IDs. If several
 * pick the same GPU, the lowest rank owns it. */
static void assign_gpus(session *run)
{
    struct {
        int node;
        char bus_id[BUS_ID_BYTES]; /* "" without a GPU */
    } mine = {.node = run->own_node}, *all;
    run->own_gpu = run->here.gpu_count > 0 ? run->local_rank[ALL_RANKS] % run->here.gpu_count : 0;
    run->local_rank[GPU_RANKS] = NO_LOCAL_RANK;
    memcpy(mine.bus_id, run->here.gpus[run->own_gpu].bus_id, sizeof mine.bus_id);
    all = team_gather(run->world, &mine, sizeof mine);
    name_list taken = {0};
    for (int rank = 0; rank < run->world->size; rank++) {
        size_t known = taken.count;
        name_list_add(&taken, "%d %s", all[rank].node, all[rank].bus_id);
        if (!all[rank].bus_id[0] || taken.count == known)
            continue;
        int local_rank = run->nodes[all[rank].node].rank_count[GPU_RANKS]++;
        if (rank == run->world->rank)
            run->local_rank[GPU_RANKS] = local_rank;
    }
    name_list_clear(&taken);
    free(all);
}

void cluster_discover(session *run)
{
    find_nodes(run);
    assign_gpus(run);
    run->has_joined_fabric = fabric_of(&run->here.gpus[run->own_gpu]).has_joined;
    order_nodes(run);
}

int local_size(const session *run, rank_set kind)
{
    return run->nodes[run->own_node].rank_count[kind];
}

bool may_use_gpu(const session *run, int gpu)
{
    return gpu == run->own_gpu || !run->here.gpus[gpu].is_exclusive ||
           local_size(run, ALL_RANKS) == 1;
}

int nodes_in_use(const session *run)
{
    int count = 0;
    for (int i = 0; i < run->node_count; i++)
        count += !run->nodes[i].is_left_out;
    return count;
}

bool is_in_use(const session *run)
{
    return !run->nodes[run->own_node].is_left_out;
}

bool is_among_first(const session *run, rank_set kind, int count)
{
    int rank = run->local_rank[kind];
    return is_in_use(run) && rank != NO_LOCAL_RANK && rank < count;
}

int lead_rank(const session *run)
{
    return run->nodes->first_rank;
}

bool is_lead(const session *run)
{
    return run->world->rank == lead_rank(run);
}

int min_ranks_per_node(const session *run, rank_set kind)
{
    int min_ranks = INT_MAX;
    for (int i = 0, nodes = nodes_in_use(run); i < nodes; i++)
        min_ranks = MIN(min_ranks, run->nodes[i].rank_count[kind]);
    return min_ranks;
}

static int compare_nodes(const void *left, const void *right)
{
    const cluster_node *first = left;
    const cluster_node *second = right;
    if (first->domain_size != second->domain_size)
        return second->domain_size - first->domain_size;
    if (first->domain != second->domain)
        return first->domain - second->domain;
    return first->first_rank - second->first_rank;
}

void order_nodes(session *run)
{
    int *domain_sizes = allocate((size_t)run->node_count, sizeof *domain_sizes);
    for (int i = 0; i < run->node_count; i++)
        domain_sizes[run->nodes[i].domain] += !run->nodes[i].is_left_out;
    for (cluster_node *node = run->nodes; node < run->nodes + run->node_count; node++)
        node->domain_size = node->is_left_out ? 0 : domain_sizes[node->domain];
    free(domain_sizes);
    int own_first_rank = run->nodes[run->own_node].first_rank;
    qsort(run->nodes, (size_t)run->node_count, sizeof *run->nodes, compare_nodes);
    for (int i = 0; i < run->node_count; i++)
        if (run->nodes[i].first_rank == own_first_rank)
            run->own_node = i;
}

double min_in_use(const session *run, double value)
{
    return -team_max(run->world, is_in_use(run) ? -value : -INFINITY);
}

void leave_out_if_failed(session *run, bool has_failed, int min_nodes, const model_error *why)
{
    double *failures = allocate((size_t)run->node_count, sizeof *failures);
    failures[run->own_node] = has_failed && is_in_use(run);
    team_reduce(run->world, failures, (size_t)run->node_count, REDUCE_MAX);
    int remaining = nodes_in_use(run);
    for (int i = 0; i < run->node_count; i++)
        remaining -= failures[i] > 0;
    for (int i = 0; remaining >= min_nodes && i < run->node_count; i++) {
        if (failures[i] == 0)
            continue;
        model_error reason = *why;
        team_all_ok(run->world, !has_failed || i != run->own_node, &reason);
        run->nodes[i].is_left_out = true;
        record_slow(run->nodes[i].name, NULL, 0, NAN);
        record_warning("%s is left out: %s", run->nodes[i].name, reason.message);
    }
    free(failures);
    order_nodes(run);
}
