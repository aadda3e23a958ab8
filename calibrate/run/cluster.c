#include "run/cluster.h"

#include "measure/support/allocate.h"
#include "measure/support/names.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct rank_address {
    char node[NODE_NAME_BYTES];
    char host[NODE_NAME_BYTES]; /* some launchers copy one SLURMD_NODENAME to every node */
} rank_address;

void own_node_name(char name[NODE_NAME_BYTES])
{
    const char *slurm_name = getenv("SLURMD_NODENAME");
    memset(name, 0, NODE_NAME_BYTES);
    if (slurm_name && slurm_name[0])
        snprintf(name, NODE_NAME_BYTES, "%s", slurm_name);
    else
        gethostname(name, NODE_NAME_BYTES - 1);
}

static void find_nodes(cluster *self, team *world)
{
    rank_address mine = {0};
    own_node_name(mine.node);
    gethostname(mine.host, sizeof mine.host - 1);
    rank_address *all = team_gather(world, &mine, sizeof mine);
    self->nodes = allocate((size_t)world->size, sizeof *self->nodes);
    name_list keys = {0};
    for (int rank = 0; rank < world->size; rank++) {
        char key[sizeof mine + 1];
        snprintf(key, sizeof key, "%s %s", all[rank].node, all[rank].host);
        int index = (int)name_list_position(&keys, key);
        cluster_node *node = &self->nodes[index];
        if (index == self->node_count) {
            self->node_count++;
            node->first_rank = rank;
            node->domain = index;
            memcpy(node->name, all[rank].node, sizeof node->name);
        }
        if (rank == world->rank) {
            self->own_node = index;
            self->local_rank[ALL_RANKS] = node->rank_count[ALL_RANKS];
        }
        node->rank_count[ALL_RANKS]++;
    }
    name_list_clear(&keys);
    free(all);
}

typedef struct chosen_gpu {
    int node;
    char bus_id[BUS_ID_BYTES];
} chosen_gpu;

/* A rank may see all of its node's GPUs or only its own, so ranks compare PCI bus IDs. If several
 * pick the same GPU, the lowest rank owns it. */
static void assign_gpus(cluster *self, team *world, const machine *here)
{
    chosen_gpu mine = {.node = self->own_node};
    self->local_rank[GPU_RANKS] = NO_LOCAL_RANK;
    if (here->gpu_count > 0) {
        self->own_gpu = self->local_rank[ALL_RANKS] % here->gpu_count;
        memcpy(mine.bus_id, here->gpus[self->own_gpu].bus_id, sizeof mine.bus_id);
    }
    chosen_gpu *all = team_gather(world, &mine, sizeof mine);
    name_list taken = {0};
    for (int rank = 0; rank < world->size; rank++) {
        char key[2 * BUS_ID_BYTES];
        snprintf(key, sizeof key, "%d %s", all[rank].node, all[rank].bus_id);
        size_t known = taken.count;
        if (!all[rank].bus_id[0] || name_list_position(&taken, key) < known)
            continue;
        int local_rank = self->nodes[all[rank].node].rank_count[GPU_RANKS]++;
        if (rank == world->rank)
            self->local_rank[GPU_RANKS] = local_rank;
    }
    name_list_clear(&taken);
    free(all);
}

cluster cluster_discover(team *world, const machine *here)
{
    cluster self = {0};
    find_nodes(&self, world);
    assign_gpus(&self, world, here);
    return self;
}

void cluster_free(cluster *self)
{
    free(self->nodes);
}

int cluster_local_size(const cluster *self, rank_set kind)
{
    return self->nodes[self->own_node].rank_count[kind];
}

bool cluster_may_use_gpu(const cluster *self, const machine *here, int gpu)
{
    return gpu == self->own_gpu || !here->gpus[gpu].is_exclusive ||
           cluster_local_size(self, ALL_RANKS) == 1;
}

static int nodes_in_use_before(const cluster *self, int end)
{
    int count = 0;
    for (int i = 0; i < end; i++)
        count += !self->nodes[i].is_left_out;
    return count;
}

int cluster_size(const cluster *self)
{
    return nodes_in_use_before(self, self->node_count);
}

const cluster_node *cluster_node_at(const cluster *self, int position)
{
    const cluster_node *node = self->nodes;
    while (node->is_left_out || position-- > 0)
        node++;
    return node;
}

int cluster_own_position(const cluster *self)
{
    return self->nodes[self->own_node].is_left_out ? -1 : nodes_in_use_before(self, self->own_node);
}

int cluster_min_ranks(const cluster *self, rank_set kind)
{
    int min_ranks = INT_MAX;
    for (const cluster_node *node = self->nodes; node < self->nodes + self->node_count; node++)
        if (!node->is_left_out && node->rank_count[kind] < min_ranks)
            min_ranks = node->rank_count[kind];
    return min_ranks;
}

int cluster_domain_size(const cluster *self, int domain)
{
    int count = 0;
    for (const cluster_node *node = self->nodes; node < self->nodes + self->node_count; node++)
        count += !node->is_left_out && node->domain == domain;
    return count;
}

typedef struct sorted_node {
    cluster_node node;
    int domain_size;
} sorted_node;

static int compare_nodes(const void *left, const void *right)
{
    const sorted_node *first = left;
    const sorted_node *second = right;
    if (first->domain_size != second->domain_size)
        return second->domain_size - first->domain_size;
    if (first->node.domain != second->node.domain)
        return first->node.domain - second->node.domain;
    return first->node.first_rank - second->node.first_rank;
}

void cluster_order_by_domain(cluster *self)
{
    int own_first_rank = self->nodes[self->own_node].first_rank;
    sorted_node *sorted = allocate((size_t)self->node_count, sizeof *sorted);
    for (int i = 0; i < self->node_count; i++)
        sorted[i] = (sorted_node){self->nodes[i], cluster_domain_size(self, self->nodes[i].domain)};
    qsort(sorted, (size_t)self->node_count, sizeof *sorted, compare_nodes);
    for (int i = 0; i < self->node_count; i++) {
        self->nodes[i] = sorted[i].node;
        if (self->nodes[i].first_rank == own_first_rank)
            self->own_node = i;
    }
    free(sorted);
}

team *cluster_node_leaders(const cluster *self, team *ranks)
{
    return team_split(ranks, self->local_rank[ALL_RANKS] == 0 ? 0 : NO_COLOUR, self->own_node);
}

static bool has_own_node(const cluster *self, group_shape shape)
{
    int position = cluster_own_position(self);
    if (position < 0 || shape.domains == 0)
        return position >= 0 && position < shape.nodes;
    int domains_before = -1;
    int nodes_before = 0; /* in the same domain */
    for (int i = 0, last_domain = -1; i <= self->own_node; i++) {
        if (self->nodes[i].is_left_out)
            continue;
        bool starts_domain = self->nodes[i].domain != last_domain;
        domains_before += starts_domain;
        nodes_before = starts_domain ? 0 : nodes_before + 1;
        last_domain = self->nodes[i].domain;
    }
    /* As if the group's nodes were dealt to the domains in turn. */
    return domains_before < shape.domains &&
           nodes_before * shape.domains + domains_before < shape.nodes;
}

team *cluster_group(const cluster *self, team *world, rank_set kind, group_shape shape)
{
    int local_rank = self->local_rank[kind];
    bool is_member =
        has_own_node(self, shape) && local_rank != NO_LOCAL_RANK && local_rank < shape.per_node;
    return team_split(world, is_member ? 0 : NO_COLOUR,
                      is_member ? self->own_node * shape.per_node + local_rank : 0);
}
