#include "run/domains.h"

#include "measure/support/names.h"
#include "run/bad_nodes.h"
#include "run/settings.h"

#include <stdlib.h>
#include <string.h>

typedef struct domain_key {
    bool is_known;
    char text[64]; /* "" if the GPU is joined to no other node */
} domain_key;

static domain_key own_key(const session *run)
{
    gpu_fabric fabric = run->here.gpus[run->nodes.own_gpu].fabric;
    bool is_off = setting_number("NCCL_MNNVL_ENABLE") == 0;
    long long given_uuid = setting_number("NCCL_MNNVL_UUID");
    long long given_clique = setting_number("NCCL_MNNVL_CLIQUE_ID");
    unsigned long long uuid[2];
    memcpy(uuid, fabric.cluster_uuid, sizeof uuid);
    if (given_uuid != SETTING_UNSET)
        uuid[0] = uuid[1] = (unsigned long long)given_uuid;
    domain_key key = {fabric.is_known || is_off, ""};
    if (!is_off && fabric.has_joined && (uuid[0] || uuid[1]))
        snprintf(key.text, sizeof key.text, "%llx %llx %lld", uuid[0], uuid[1],
                 given_clique >= 0 ? given_clique : (long long)fabric.clique_id);
    return key;
}

bool domain_may_span_nodes(const session *run)
{
    return own_key(run).text[0] != '\0';
}

void domains_find(session *run)
{
    cluster *nodes = &run->nodes;
    domain_key mine = own_key(run);
    model_error why;
    error_set(&why, "its GPU has not joined the NVLink fabric, so NCCL would use NVLink between no "
                    "nodes; see Fabric in `nvidia-smi -q`");
    if (run->runs[PROBE_NCCL])
        leave_out_if_failed(run, !mine.text[0], (cluster_size(nodes) + 1) / 2, &why);
    domain_key *all = team_gather(run->world, &mine, sizeof mine);
    name_list keys = {0};
    nodes->knows_domains = true;
    for (cluster_node *node = nodes->nodes; node < nodes->nodes + nodes->node_count; node++) {
        domain_key key = all[node->first_rank];
        nodes->knows_domains &= key.is_known || node->is_left_out;
        if (!key.text[0])
            snprintf(key.text, sizeof key.text, "rank %d", node->first_rank);
        node->domain = (int)name_list_position(&keys, key.text);
    }
    name_list_clear(&keys);
    free(all);
    cluster_order_by_domain(nodes);
}
