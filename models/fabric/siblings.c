#include "siblings.h"

#include "models/arithmetic.h"

enum {
    MAX_CONTAINER_KINDS = 1 + MODEL_MAX_TIERS + MODEL_MAX_AXES + SWITCH_LAYERS,
    EDGES_SAMPLED = 4, /* the boundaries that add_edges() samples for each size of container */
    MAX_SCANNED = MAX_SIBLING_STARTS - 2 * EDGES_SAMPLED * MAX_CONTAINER_KINDS
};

typedef struct mesh_layout {
    int64_t stride;
    int64_t block_size; /* ranks x stride accelerators, shared by `stride` interleaved siblings */
    int64_t siblings;
    /* The sizes of the containers (nodes, domains, racks) that siblings straddle differently. */
    int64_t sizes[MAX_CONTAINER_KINDS];
    int size_count;
} mesh_layout;

/* A container makes no difference if a rank has it to itself, or if its edges line up with both the
 * stride and the block. In a graph of links, though, every position is different. */
static inline void consider_container(mesh_layout *mesh, int64_t size, bool is_graph)
{
    if (size <= mesh->stride)
        return;
    if (is_graph || (size % mesh->block_size && (mesh->block_size % size || size % mesh->stride)))
        mesh->sizes[mesh->size_count++] = size;
}

/* The rows, planes and whole of a torus's slice are containers too. */
static void consider_slice(mesh_layout *mesh, const fabric *system, const model_query *query)
{
    torus_span span;
    double chips = min((double)mesh->siblings * query->ranks, system->torus.chips);
    if (torus_choose_slice(&system->torus, query,
                           (int)max(chips, min((double)mesh->block_size, system->torus.chips)),
                           &span))
        return;
    for (int axis = 0, size = 1; axis < MODEL_MAX_AXES; axis++) {
        size *= span.slice[axis];
        if (!one_divides_other(mesh->stride, size) || !one_divides_other(mesh->block_size, size))
            mesh->sizes[mesh->size_count++] = size;
    }
}

static void find_containers(mesh_layout *mesh, const fabric *system, const model_query *query)
{
    consider_container(mesh, system->per_node, false);
    if (fabric_has_torus(system))
        consider_slice(mesh, system, query);
    for (int i = fabric_has_torus(system); i < system->scale_up_tiers; i++)
        consider_container(mesh, system->tiers[i].size,
                           system->tiers[i].topology == TOPOLOGY_GRAPH);
    for (int layer = 0; system->scale_up_tiers < system->tier_count && layer < SWITCH_LAYERS;
         layer++)
        consider_container(mesh, layer_size(system, layer), false);
}

/* Adds the siblings that hold the accelerators on either side of the first few edges. */
static int add_edges(const mesh_layout *mesh, int64_t *starts, int count)
{
    for (int kind = 0; kind < mesh->size_count; kind++) {
        for (int side = 0; side < 2 * EDGES_SAMPLED; side++) {
            int64_t accelerator = (side / 2 + 1) * mesh->sizes[kind] - side % 2;
            int64_t block = accelerator / mesh->block_size;
            int64_t offset = accelerator % mesh->stride;
            if (block * mesh->stride + offset < mesh->siblings)
                starts[count++] = block * mesh->block_size + offset;
        }
    }
    return count;
}

int sibling_starts(const fabric *system, const model_query *query,
                   int64_t starts[MAX_SIBLING_STARTS])
{
    int64_t stride = stride_of(query);
    mesh_layout mesh = {stride, stride * query->ranks, siblings_of(query), .size_count = 0};
    if (mesh.siblings > 1 && query->ranks > 1)
        find_containers(&mesh, system, query);
    /* Alignments repeat every `period` blocks. Within a block they change every `step` siblings. */
    int64_t period = 1;
    int64_t step =
        system->tiers[0].topology == TOPOLOGY_GRAPH && stride < system->tiers[0].size ? 1 : stride;
    for (int kind = 0; kind < mesh.size_count; kind++) {
        int64_t blocks = mesh.sizes[kind] / gcd(mesh.sizes[kind], mesh.block_size);
        period = period <= MAX_SCANNED ? period / gcd(period, blocks) * blocks : period;
        step = gcd(step, mesh.sizes[kind]);
    }
    int count = 0;
    for (int64_t block = 0; block < period && block * stride < mesh.siblings; block++) {
        for (int64_t offset = 0; offset < stride && block * stride + offset < mesh.siblings;
             offset += step) {
            if (count == MAX_SCANNED)
                return add_edges(&mesh, starts, count);
            starts[count++] = block * mesh.block_size + offset;
        }
    }
    return count;
}
