#include "loader.h"

#include "error.h"
#include "models/fabric/fabric.h"
#include "names.h"

#include <math.h>

#define REJECT_AT(section, key, ...)                                                               \
    (error_set(error, __VA_ARGS__), error_at_key(state, section, key, error))

static bool is_power_of_two(double value)
{
    int exponent;
    return frexp(value, &exponent) == 0.5;
}

/* Whether `later` was set after `earlier`, and by another file or an override. */
static bool supersedes(const provenance *later, const provenance *earlier)
{
    return later->order > earlier->order && later->origin != earlier->origin;
}

/* A link that states only its rate is stored as one lane with an encoding of 1. If a later file
 * gave its real lanes or encoding, that would multiply the rate by mistake. */
static bool would_rescale_rate(const draft *state, int section, const char *key, double value)
{
    const provenance *rate = draft_provenance(state, section, "rate");
    const provenance *set = draft_provenance(state, section, key);
    return !draft_provenance(state, section, "signalling")->origin && supersedes(set, rate) &&
           value != set->prior && set->replaced_default;
}

static model_status check_rate(const draft *state, int section, model_error *error)
{
    const link_description *link = draft_section(state, section);
    if (link->signalling_bytes_per_s <= 0)
        return REJECT_AT(section, "rate",
                         "is not set; name a link, such as ib-ndr or pcie5, or give its rate");
    const char *advice =
        "this link is known only by its whole rate; give `rate` or `signalling` too";
    if (would_rescale_rate(state, section, "lanes", link->lanes))
        return REJECT_AT(section, "lanes", "%s", advice);
    if (would_rescale_rate(state, section, "encoding", link->encoding))
        return REJECT_AT(section, "encoding", "%s", advice);
    return MODEL_OK;
}

model_status check_link(const draft *state, int section, model_error *error)
{
    const link_description *link = draft_section(state, section);
    if (link->largest_mtu_bytes > 0 && (link->max_payload_bytes > link->largest_mtu_bytes ||
                                        !is_power_of_two(link->max_payload_bytes)))
        return REJECT_AT(
            section, "max_payload",
            "must be a power of two up to %.0f B on this link (an Ethernet MTU of 1500 "
            "carries 1024, and one of 9000 carries 4096)",
            link->largest_mtu_bytes);
    if (link->max_payload_bytes <= 0 && (link->header_bytes > 0 || link->flit_bytes > 1))
        return REJECT_AT(section, "max_payload", "is needed beside a header or a flit size");
    if (link->frame_payload_bytes > link->frame_bytes ||
        (link->frame_bytes > 0 && link->frame_payload_bytes <= 0))
        return REJECT_AT(section, "frame_payload", "must be from 1 B to the frame's size");
    return check_rate(state, section, error);
}

static model_status check_torus(const draft *state, int section, model_error *error)
{
    const torus_description *pod =
        &((const tier_description *)draft_section(state, section))->torus;
    if (!pod->shape[0])
        return REJECT_AT(section, "shape", "a torus needs the shape of its largest slice");
    if (state->description.tier_count > 1 &&
        state->description.tiers[1].topology != TOPOLOGY_FAT_TREE)
        return REJECT_AT(section, "topology", "only a network can join slices of a torus");
    if (!pod->cube)
        return pod->twist ? REJECT_AT(section, "twist", "only slices of whole cubes can twist")
                          : MODEL_OK;
    if (pod->shape[0] == 1)
        return REJECT_AT(section, "cube", "needs a shape with three axes");
    if (pod->shape[0] % pod->cube || pod->shape[1] % pod->cube || pod->shape[2] % pod->cube ||
        shape_chips(pod->shape) / (pod->cube * pod->cube * pod->cube) > TORUS_MAX_CUBES)
        return REJECT_AT(section, "shape",
                         "must be made of whole cubes of edge %d, at most %d of them", pod->cube,
                         TORUS_MAX_CUBES);
    return MODEL_OK;
}

static model_status check_network(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const tier_description *described = &state->description.tiers[tier];
    const network_description *network = &described->network;
    if (tier + 1 < state->description.tier_count)
        return REJECT_AT(section + SECTIONS_PER_TIER, "topology",
                         "a system has one fat-tree, here \"%s\"; give its levels as rack and pod",
                         state->tier_names[tier]);
    if (network->pod_nodes && network->pod_nodes < network->rack_nodes)
        return REJECT_AT(section, "pod", "is smaller than a rack of %d nodes", network->rack_nodes);
    if (!network->gpudirect && !described->via.lanes)
        return REJECT_AT(section, "gpudirect", "off needs `via`, the link to host memory");
    return MODEL_OK;
}

static const char *size_key(const tier_description *tier)
{
    return tier->topology == TOPOLOGY_GRAPH   ? "matrix"
           : tier->topology == TOPOLOGY_TORUS ? "shape"
                                              : "size";
}

/* Reports the error at the tier's size or at per_node, whichever was set later. */
static model_status error_at_size(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const char *key = size_key(&state->description.tiers[tier]);
    bool node_is_later = draft_provenance(state, SECTION_SYSTEM, "per_node")->order >
                         draft_provenance(state, section, key)->order;
    return node_is_later ? error_at_key(state, SECTION_SYSTEM, "per_node", error)
                         : error_at_key(state, section, key, error);
}

#define REJECT_SIZE(tier, ...) (error_set(error, __VA_ARGS__), error_at_size(state, tier, error))

static model_status check_size(const draft *state, int tier, model_error *error)
{
    const system_description *description = &state->description;
    int size = tier_size(&description->tiers[tier], description->per_node);
    int inner = tier ? tier_size(&description->tiers[tier - 1], description->per_node) : 1;
    const char *name = state->tier_names[tier];
    if (tier && (size == inner || size % inner))
        return REJECT_SIZE(
            tier,
            "\"%s\" joins %d accelerators, which must be a multiple of, and more than, the "
            "%d of \"%s\"; change a size, or remove a tier with `%s: none`",
            name, size, inner, state->tier_names[tier - 1], name);
    if (size % description->per_node && description->per_node % size)
        return REJECT_SIZE(
            tier,
            "\"%s\" joins %d accelerators, which neither divides a node's %d nor is a "
            "multiple of it",
            name, size, description->per_node);
    const provenance *node = draft_provenance(state, SECTION_SYSTEM, "per_node");
    const char *key = size_key(&description->tiers[tier]);
    /* An inherited tier must not come to span nodes only because per_node was lowered. */
    bool was_in_node =
        supersedes(node, draft_provenance(state, tier_section(tier, TIER_ITSELF), key)) &&
        size <= node->prior;
    bool is_graph = description->tiers[tier].topology == TOPOLOGY_GRAPH;
    if (size > description->per_node && (was_in_node || is_graph))
        return REJECT_SIZE(tier,
                           "\"%s\" joins %d accelerators, more than a node's %d; change its %s too",
                           name, size, description->per_node, key);
    return MODEL_OK;
}

/* A mesh's `links` are split among the peers, so a file that resizes a mesh must state them again.
 * A provenance's `prior` is the value that the setting replaced. */
static model_status check_mesh(const draft *state, int tier, model_error *error)
{
    const system_description *description = &state->description;
    const tier_description *mesh = &description->tiers[tier];
    int section = tier_section(tier, TIER_ITSELF);
    int size = tier_size(mesh, description->per_node);
    int inner = tier ? tier_size(mesh - 1, description->per_node) : 1;
    int peers = size / inner - 1;
    const provenance *links = draft_provenance(state, section, "links");
    const provenance *node = draft_provenance(state, SECTION_SYSTEM, "per_node");
    const provenance *size_setting = mesh->size ? draft_provenance(state, section, "size") : node;
    double old_per_node = supersedes(node, links) ? node->prior : description->per_node;
    double old_size = size_setting->prior > 0 ? size_setting->prior : old_per_node;
    if (peers > 0 && links->origin && supersedes(size_setting, links) && old_size > 0 &&
        old_size != size)
        return REJECT_AT(
            mesh->size ? section : SECTION_SYSTEM, mesh->size ? "size" : "per_node",
            "the links of \"%s\" were shared out in a mesh of %.0f; give `links` again for "
            "one of %d",
            state->tier_names[tier], old_size, size);
    if (mesh->links * inner < peers)
        return REJECT_AT(
            section, "links",
            "counts an accelerator's links to all its peers, and this mesh has %d peers", peers);
    return MODEL_OK;
}

static model_status check_wiring(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const tier_description *described = &state->description.tiers[tier];
    topology wiring = described->topology;
    if (wiring == TOPOLOGY_FAT_TREE)
        return check_network(state, tier, error);
    bool can_stage = described->link.role == LINK_HOST || described->link.staging_efficiency < 1 ||
                     described->link.staging_latency_s > 0;
    if (!described->peer_access && !can_stage)
        return REJECT_AT(section, "peer_access",
                         "off stages data over a host link, and this is none; give the tier a link "
                         "such as pcie5");
    if (wiring == TOPOLOGY_GRAPH && !described->matrix.size)
        return REJECT_AT(section, "matrix", "a graph needs its matrix of links");
    if ((wiring == TOPOLOGY_GRAPH || wiring == TOPOLOGY_TORUS) && tier > 0)
        return REJECT_AT(section, "topology", "a %s must be the innermost tier",
                         topology_words[wiring]);
    if (wiring == TOPOLOGY_TORUS)
        return check_torus(state, section, error);
    model_status status = check_size(state, tier, error);
    return status == MODEL_OK && wiring == TOPOLOGY_MESH ? check_mesh(state, tier, error) : status;
}

static model_status check_tier(const draft *state, int tier, model_error *error)
{
    model_status status = check_link(state, tier_section(tier, TIER_LINK), error);
    if (status == MODEL_OK && state->description.tiers[tier].via.lanes)
        status = check_link(state, tier_section(tier, TIER_VIA), error);
    return status == MODEL_OK ? check_wiring(state, tier, error) : status;
}

static model_status check_node_is_joined(const draft *state, model_error *error)
{
    const system_description *description = &state->description;
    int outermost = description->tier_count - 1;
    outermost -= description->tiers[outermost].topology == TOPOLOGY_FAT_TREE;
    int joined =
        outermost < 0 ? 1 : tier_size(&description->tiers[outermost], description->per_node);
    if (joined >= description->per_node)
        return MODEL_OK;
    error_set(error, "a node has %d accelerators, but no scale-up tier joins more than %d",
              description->per_node, joined);
    return outermost < 0 ? error_at_key(state, SECTION_SYSTEM, "per_node", error)
                         : error_at_size(state, outermost, error);
}

model_status check_system(const draft *state, model_error *error)
{
    const system_description *description = &state->description;
    if (!description->per_node)
        return REJECT_AT(SECTION_SYSTEM, "per_node",
                         "is not set; give it, or a system that this extends");
    if (!description->tier_count)
        return REJECT(error, "%s: the system has no tiers",
                      draft_text(state, SECTION_SYSTEM, "name"));
    if (!*draft_text(state, SECTION_LIBRARY, "name"))
        return REJECT_AT(SECTION_LIBRARY, "name",
                         "no library is named; try `library: nccl` or `library: ideal`");
    for (int tier = 0; tier < description->tier_count; tier++) {
        model_status status = check_tier(state, tier, error);
        if (status != MODEL_OK)
            return status;
    }
    return check_node_is_joined(state, error);
}
