#include "run/inventory.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Completes "A differs from B in ...", with a remedy; NULL if the node matches the first node. */
static const char *describe_mismatch(const session *run, const cluster_node *node)
{
    const cluster_node *first = run->nodes;
    if (memcmp(node->rank_count, first->rank_count, sizeof node->rank_count) != 0)
        return "its number of ranks or GPUs; the fewest are used on every node";
    if (strcmp(node->gpu_model, first->gpu_model) != 0)
        return "its model of GPU; measure each kind of node on its own";
    if (run->runs[PROBE_NCCL] && node->settings_hash != first->settings_hash)
        return "its NCCL_* settings; pass them to every rank, as with `mpirun -x NAME`";
    return NULL;
}

static void record_nodes(const session *run)
{
    const char *mismatch = NULL; /* only the first is reported */
    for (const cluster_node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        json_t *row = record_add("nodes");
        json_put_text(row, "node", node->name);
        json_put_integer(row, "ranks", node->rank_count[ALL_RANKS]);
        json_put_integer(row, "active_ports", node->active_ports);
        json_object_set_new(row, "nvlink_domain",
                            run->knows_domains ? json_integer(node->domain) : json_null());
        json_object_set_new(row, "left_out", json_boolean(node->is_left_out));
        if (mismatch || node->is_left_out)
            continue;
        mismatch = describe_mismatch(run, node);
        if (mismatch)
            record_warning("%s differs from %s in %s", node->name, run->nodes->name, mismatch);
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

static void add_port(json_t *rows, const found_port *port)
{
    static const char *const kinds[] = {[PORT_KIND_INFINIBAND] = "InfiniBand",
                                        [PORT_KIND_ETHERNET] = "Ethernet",
                                        [PORT_KIND_EFA] = "EFA"};
    json_t *row = json_add_row(rows);
    json_put_text(row, "device", port->facts.device);
    json_put_integer(row, "port", port->facts.number);
    json_put_text(row, "state", port->facts.is_down ? "down" : "active");
    json_put_text(row, "link_layer", kinds[port->facts.kind]);
    json_put_number(row, "rate_bytes_per_s",
                    port->facts.rate_bits_per_s > 0 ? port->facts.rate_bits_per_s / 8 : NAN);
    json_put_integer(row, "bond", port->facts.bond);
    json_put_integer(row, "mtu_bytes", port->facts.mtu_bytes);
    put_location(row, &port->location);
}

/* This rank's part of run.json, as text that the caller frees. */
static char *own_inventory(const session *run)
{
    json_t *gpus = json_array();
    json_t *ports = json_array();
    for (int i = 0; i < run->here.gpu_count; i++)
        add_gpu(gpus, &run->here.gpus[i], i);
    for (int i = 0; i < run->here.port_count; i++)
        add_port(ports, &run->here.ports[i]);
    json_t *part = json_pack("{sO sO so so}", "versions", record_field("versions"), "settings",
                             all_settings(), "gpus", gpus, "ports", ports);
    char *text = must_have(json_dumps(part, 0));
    json_decref(part);
    return text;
}

void inventory_record(session *run)
{
    char *text = is_lead(run) ? own_inventory(run) : NULL;
    size_t bytes = (size_t)team_max(run->world, text ? (double)strlen(text) + 1 : 0);
    text = text ? text : allocate(bytes, 1);
    team_broadcast(run->world, text, bytes, lead_rank(run));
    if (run->is_root) {
        record_nodes(run);
        json_object_update_new(record_document(), json_loads(text, 0, NULL));
    }
    free(text);
}

static void print_pairs(const char *title, json_t *pairs)
{
    const char *name = NULL;
    json_t *value = NULL;
    const char *separator = title;
    json_object_foreach(pairs, name, value)
    {
        fputs(separator, stdout);
        print_plain(stdout, name);
        putchar('=');
        print_plain(stdout, json_string_value(value));
        separator = ", ";
    }
    if (separator != title)
        putchar('\n');
}

void inventory_print(const session *run)
{
    static const table_column gpu_columns[] = {
        {"gpu", "GPU", STYLE_NUMBER},         {"model", "model", STYLE_TEXT},
        {"bus_id", "PCI bus ID", STYLE_TEXT}, {"memory_bytes", "memory", STYLE_BYTES},
        {"pcie", "PCIe", STYLE_TEXT},         {"numa_node", "NUMA node", STYLE_NUMBER},
        {"peers", "peer GPUs", STYLE_NUMBER}};
    static const table_column port_columns[] = {
        {"device", "device", STYLE_TEXT},         {"port", "port", STYLE_NUMBER},
        {"state", "state", STYLE_TEXT},           {"link_layer", "link layer", STYLE_TEXT},
        {"rate_bytes_per_s", "rate", STYLE_RATE}, {"bond", "bonded ports", STYLE_NUMBER},
        {"mtu_bytes", "MTU", STYLE_BYTES},        {"pcie", "PCIe", STYLE_TEXT},
        {"numa_node", "NUMA node", STYLE_NUMBER}};
    json_t *gpus = record_field("gpus");
    json_t *ports = record_field("ports");
    printf("%s on %s. Rank %d sees %s and %s.\n", count_text(run->world_size, "rank").text,
           count_text(run->node_count, "node").text, lead_rank(run),
           count_text((double)json_array_size(gpus), "GPU").text,
           count_text((double)json_array_size(ports), "RDMA port").text);
    print_pairs("Versions: ", record_field("versions"));
    print_pairs("Settings: ", record_field("settings"));
    print_section("GPUs", gpu_columns, COUNT_OF(gpu_columns), json_incref(gpus));
    print_section("RDMA ports", port_columns, COUNT_OF(port_columns), json_incref(ports));
}
