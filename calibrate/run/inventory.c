#include "run/description.h"

#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "run/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct rank_summary {
    char gpu_model[GPU_MODEL_BYTES];
    int active_ports;
    uint64_t settings_hash;
} rank_summary;

/* The sum of the hashes of all NCCL_* settings, so that their order does not matter. */
static uint64_t hash_of_settings(void)
{
    uint64_t sum = 0;
    json_t *settings = settings_to_json();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(settings, name, value)
    {
        const char *text = json_string_value(value);
        if (starts_with(name, "NCCL_") || starts_with(name, "RCCL_"))
            sum += word_hash((word){name, strlen(name)}) * word_hash((word){text, strlen(text)});
    }
    json_decref(settings);
    return sum;
}

static rank_summary summarise(const machine *here)
{
    rank_summary mine = {.settings_hash = hash_of_settings()};
    memcpy(mine.gpu_model, here->gpus->model, sizeof mine.gpu_model);
    for (int i = 0; i < here->port_count; i++)
        mine.active_ports += !here->ports[i].facts.is_down;
    return mine;
}

/* Completes "A differs from B in ...", with a remedy; NULL if the node matches the first node. */
static const char *describe_mismatch(const session *run, const cluster_node *node,
                                     const rank_summary *all)
{
    const cluster_node *first = cluster_node_at(&run->nodes, 0);
    const rank_summary *summary = &all[node->first_rank];
    if (memcmp(node->rank_count, first->rank_count, sizeof node->rank_count) != 0)
        return "its number of ranks or GPUs; the fewest are used on every node";
    if (strcmp(summary->gpu_model, all[first->first_rank].gpu_model) != 0)
        return "its model of GPU; measure each kind of node on its own";
    if (run->runs[PROBE_NCCL] && summary->settings_hash != all[first->first_rank].settings_hash)
        return "its NCCL_* settings; pass them to every rank, as with `mpirun -x NAME`";
    return NULL;
}

static void record_nodes(session *run, const rank_summary *all)
{
    bool has_warned = false;
    for (int i = 0; i < run->nodes.node_count; i++) {
        const cluster_node *node = &run->nodes.nodes[i];
        json_t *row = record_add(run->results, "nodes");
        json_put_text(row, "node", node->name);
        json_put_integer(row, "ranks", node->rank_count[ALL_RANKS]);
        json_put_integer(row, "active_ports", all[node->first_rank].active_ports);
        json_object_set_new(row, "nvlink_domain",
                            run->nodes.knows_domains ? json_integer(node->domain) : json_null());
        json_object_set_new(row, "left_out", json_boolean(node->is_left_out));
        const char *mismatch =
            has_warned || node->is_left_out ? NULL : describe_mismatch(run, node, all);
        if (mismatch)
            record_warning(run->results, "%s differs from %s in %s", node->name,
                           cluster_node_at(&run->nodes, 0)->name, mismatch);
        has_warned |= mismatch != NULL;
    }
}

static void put_location(json_t *row, const pci_location *location)
{
    json_put_text(row, "pcie", NULL);
    if (location->slot.lanes > 0)
        json_put_formatted(row, "pcie", "Gen%d x%d", location->slot.generation,
                           location->slot.lanes);
    json_object_set_new(row, "numa_node",
                        location->numa_node >= 0 ? json_integer(location->numa_node) : json_null());
}

static void add_gpu(json_t *rows, const found_gpu *gpu, int number)
{
    json_t *row = json_add_row(rows);
    json_put_integer(row, "gpu", number);
    json_put_text(row, "model", gpu->model);
    json_put_text(row, "bus_id", gpu->bus_id);
    json_put_integer(row, "memory_bytes", gpu->memory_bytes);
    json_put_integer(row, "peers", __builtin_popcountll(gpu->peers));
    put_location(row, &gpu->location);
}

static const char *port_kind_word(port_kind kind)
{
    switch (kind) {
    case PORT_KIND_INFINIBAND:
        return "InfiniBand";
    case PORT_KIND_ETHERNET:
        return "Ethernet";
    case PORT_KIND_EFA:
        return "EFA";
    case PORT_KIND_UNKNOWN:
        break;
    }
    return NULL;
}

static void add_port(json_t *rows, const found_port *port)
{
    json_t *row = json_add_row(rows);
    json_put_text(row, "device", port->facts.device);
    json_put_integer(row, "port", port->facts.number);
    json_put_text(row, "state", port->facts.is_down ? "down" : "active");
    json_put_text(row, "link_layer", port_kind_word(port->facts.kind));
    json_put_number(row, "rate_bytes_per_s",
                    port->facts.rate_bits_per_s > 0 ? port->facts.rate_bits_per_s / 8 : NAN);
    json_put_integer(row, "bond", port->facts.bond);
    json_put_integer(row, "mtu_bytes", port->facts.mtu_bytes);
    put_location(row, &port->location);
}

/* This rank's part of run.json, as text that the caller frees. */
static char *describe_own_node(const session *run)
{
    json_t *gpus = json_array();
    json_t *ports = json_array();
    for (int i = 0; i < run->here.gpu_count; i++)
        add_gpu(gpus, &run->here.gpus[i], i);
    for (int i = 0; i < run->here.port_count; i++)
        add_port(ports, &run->here.ports[i]);
    json_t *part = json_pack("{sOsososo}", "versions", run->versions, "settings",
                             settings_to_json(), "gpus", gpus, "ports", ports);
    char *text = must_have(json_dumps(part, 0));
    json_decref(part);
    return text;
}

static void record_first_node(session *run)
{
    int describer = cluster_node_at(&run->nodes, 0)->first_rank;
    char *text = run->world->rank == describer ? describe_own_node(run) : NULL;
    size_t bytes = (size_t)team_max(run->world, text ? (double)strlen(text) + 1 : 0);
    text = text ? text : allocate(bytes, 1);
    team_broadcast(run->world, text, bytes, describer);
    if (run->results)
        json_object_update_new(run->results->document, json_loads(text, 0, NULL));
    free(text);
}

void inventory_record(session *run)
{
    rank_summary mine = summarise(&run->here);
    rank_summary *all = team_gather(run->world, &mine, sizeof mine);
    if (run->results)
        record_nodes(run, all);
    free(all);
    record_first_node(run);
}
