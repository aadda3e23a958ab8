#include "measure/check/cluster_facts.h"

#include "measure/check/gpu_families.h"
#include "measure/support/units.h"

#include <sys/param.h>

/* Runs whose GPUs have different presets cannot be judged together. */
static bool find_gpu(cluster_facts *shown, const report *files, model_error *error)
{
    const run_clues *first = NULL;
    for (size_t i = 0; i < files->timings.count; i++) {
        const run_clues *run = files->timings.items[i].clues;
        const char *gpu = run->of[SHOWN_GPU].value;
        if (!gpu || gpu == shown->gpu)
            continue;
        if (first && family_of_gpu(gpu) != family_of_gpu(shown->gpu))
            return error_set(error, "%s is of %s, and %s of %s; check them one at a time",
                             first->file, shown->gpu, run->file, gpu);
        first = run;
        shown->gpu = gpu;
    }
    return true;
}

/* A node's ports come from its topology. Failing that, the run with most NICs shows them. */
static void find_network(cluster_facts *shown, const report *files)
{
    const network_profile *ports = &shown->node.network;
    shown->nics = ports->nics;
    shown->knows_all_nics = ports->nics > 0;
    shown->kind = ports->port.kind;
    shown->nic_bits_per_s =
        ports->port.rate_bits_per_s > 0 ? ports->port.rate_bits_per_s : files->nic_bits_per_s;
    for (size_t i = 0; i < files->run_count; i++) {
        const run_clues *run = files->runs[i];
        int nics = nics_in_use(run, files->node, &shown->kind);
        if (!shown->knows_all_nics && run->has_timings)
            shown->nics = MAX(shown->nics, nics);
        if (run->of[SHOWN_SLOW_PORT].value) /* it should be one of them */
            while (!powerof2(shown->nics))
                shown->nics++;
        if (run->of[LOG_EFA].value)
            shown->kind = PORT_KIND_EFA;
    }
}

bool cluster_facts_find(cluster_facts *shown, const report *files, model_error *error)
{
    static const node_facts unseen;
    *shown = (cluster_facts){.node = node_profile_of(files->node ? files->node : &unseen),
                             .times_only_ports = true};
    for (size_t i = 0; i < files->timings.count; i++) {
        const measurement *timing = &files->timings.items[i].timing;
        int nodes = timing->query.nodes;
        if (nodes > 0)
            shown->ranks_per_node = MAX(shown->ranks_per_node, howmany(timing->query.ranks, nodes));
        shown->spans_nodes |= nodes != 1;
        shown->times_only_ports &= timing->layer == LAYER_VERBS;
    }
    find_network(shown, files);
    return find_gpu(shown, files, error);
}

void cluster_facts_describe(const cluster_facts *shown, name_list *found)
{
    if (shown->gpu)
        name_list_add(found, "the GPU is %s", shown->gpu);
    if (shown->node.gpus->count > 0)
        name_list_add(found, "a node has %s, with %s between two",
                      count_text(shown->node.gpus->count, "GPU").text,
                      shown->node.pair_links
                          ? count_text(shown->node.pair_links, "direct link").text
                          : "only PCIe");
    if (shown->spans_nodes && shown->nics > 0)
        name_list_add(found, "a node %s %s", shown->knows_all_nics ? "has" : "uses",
                      count_text(shown->nics, "NIC").text);
    if (shown->spans_nodes && shown->nic_bits_per_s > 0)
        name_list_add(found, "a NIC runs at %.0f Gb/s", shown->nic_bits_per_s / 1e9);
}
