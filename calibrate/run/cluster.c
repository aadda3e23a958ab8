#include "run/cluster.h"

#include "measure/support/allocate.h"
#include "measure/support/names.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct rank_address {
    char node[NODE_NAME_BYTES];
    char host[NODE_NAME_BYTES]; /* some launchers copy Slurm's variables to every node */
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
            memcpy(node->name, all[rank].node, sizeof node->name);
        }
        if (rank == world->rank) {
            self->own_node = index;
            self->own_seat[SEAT_PROCESS] = node->seats[SEAT_PROCESS];
        }
        node->seats[SEAT_PROCESS]++;
    }
    name_list_clear(&keys);
    free(all);
}

typedef struct gpu_claim {
    int node;
    char bus_id[BUS_ID_BYTES];
} gpu_claim;

/* A rank may see all of its node's GPUs, or only its own. Of ranks that share one, the first gets
 * it. */
static void seat_at_gpus(cluster *self, team *world, const machine *here)
{
    gpu_claim mine = {.node = self->own_node};
    self->own_seat[SEAT_GPU] = NO_SEAT;
    if (here->gpu_count > 0) {
        self->own_gpu = self->own_seat[SEAT_PROCESS] % here->gpu_count;
        memcpy(mine.bus_id, here->gpus[self->own_gpu].bus_id, sizeof mine.bus_id);
    }
    gpu_claim *all = team_gather(world, &mine, sizeof mine);
    name_list taken = {0};
    for (int rank = 0; rank < world->size; rank++) {
        char key[2 * BUS_ID_BYTES];
        snprintf(key, sizeof key, "%d %s", all[rank].node, all[rank].bus_id);
        size_t known = taken.count;
        if (!all[rank].bus_id[0] || name_list_position(&taken, key) < known)
            continue;
        int seat = self->nodes[all[rank].node].seats[SEAT_GPU]++;
        if (rank == world->rank)
            self->own_seat[SEAT_GPU] = seat;
    }
    name_list_clear(&taken);
    free(all);
}

cluster cluster_survey(team *world, const machine *here)
{
    cluster self = {0};
    find_nodes(&self, world);
    seat_at_gpus(&self, world, here);
    return self;
}

void cluster_free(cluster *self)
{
    free(self->nodes);
}

bool cluster_lends_gpu(const cluster *self, const machine *here, int gpu)
{
    return gpu == self->own_gpu || !here->gpus[gpu].is_exclusive ||
           self->nodes[self->own_node].seats[SEAT_PROCESS] == 1;
}

static int kept_before(const cluster *self, int end)
{
    int count = 0;
    for (int i = 0; i < end; i++)
        count += !self->nodes[i].is_left_out;
    return count;
}

int cluster_size(const cluster *self)
{
    return kept_before(self, self->node_count);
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
    return self->nodes[self->own_node].is_left_out ? -1 : kept_before(self, self->own_node);
}

int cluster_fewest_seats(const cluster *self, seating kind)
{
    int fewest = INT_MAX;
    for (const cluster_node *node = self->nodes; node < self->nodes + self->node_count; node++)
        if (!node->is_left_out && node->seats[kind] < fewest)
            fewest = node->seats[kind];
    return fewest;
}

team *cluster_group(const cluster *self, team *world, seating kind, int nodes, int per_node)
{
    int position = cluster_own_position(self);
    int seat = self->own_seat[kind];
    bool is_member = position >= 0 && position < nodes && seat != NO_SEAT && seat < per_node;
    return team_split(world, is_member ? 0 : NO_COLOUR, is_member ? position * per_node + seat : 0);
}
