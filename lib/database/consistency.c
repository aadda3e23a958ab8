/* The rules that span several keys. */
#include "loader.h"

#include "error.h"
#include "models/fabric/fabric.h"
#include "names.h"

#include <math.h>

#define REFUSE(section, key, ...)                                                                  \
    (error_set(error, __VA_ARGS__), error_at_key(state, section, key, error))

static bool is_power_of_two(double value)
{
    int exponent;
    return frexp(value, &exponent) == 0.5;
}

/* Whether `later` was set after `earlier`, and by another file or an override. */
static bool supersedes(const provenance *later, const provenance *earlier)
{
    return later->order > earlier->order && later->file != earlier->file;
}

/* A link that states only its rate is stored as one lane with an encoding of 1. If a later file
 * gave its real lanes or encoding, that would multiply the rate by mistake. */
static bool check_rate_is_kept(const draft *state, int section, const char *key, model_error *error)
{
    const provenance *set = draft_provenance(state, section, key);
    if (set->by && !set->by->prior && !set->replaced &&
        !draft_provenance(state, section, "signalling")->by &&
        supersedes(set, draft_provenance(state, section, "rate")) &&
        draft_value(state, field_id_of(section, key)) != set->prior)
        return REFUSE(section, key,
                      "this link is known only by its whole rate; give `rate` or `signalling` too");
    return true;
}

bool check_link(const draft *state, int section, model_error *error)
{
    const link_description *link = draft_section(state, section);
    if (link->largest_mtu_bytes > 0 && (link->max_payload_bytes > link->largest_mtu_bytes ||
                                        !is_power_of_two(link->max_payload_bytes)))
        return REFUSE(section, "max_payload",
                      "must be a power of two up to %.0f B on this link (an Ethernet MTU of 1500 "
                      "carries 1024, and one of 9000 carries 4096)",
                      link->largest_mtu_bytes);
    if (link->max_payload_bytes <= 0 && (link->header_bytes > 0 || link->flit_bytes > 1))
        return REFUSE(section, "max_payload", "is needed beside a header or a flit size");
    if (link->frame_payload_bytes > link->frame_bytes ||
        (link->frame_bytes > 0 && link->frame_payload_bytes <= 0))
        return REFUSE(section, "frame_payload", "must be from 1 B to the frame's size");
    if (link->signalling_bytes_per_s <= 0)
        return REFUSE(section, "rate",
                      "is not set; name a link, such as ib-ndr or pcie5, or give its rate");
    return check_rate_is_kept(state, section, "lanes", error) &&
           check_rate_is_kept(state, section, "encoding", error);
}

/* A torus is the first tier. */
static bool check_torus(const draft *state, int section, model_error *error)
{
    const system_description *description = &state->description;
    const torus_description *pod = &description->tiers[0].torus;
    if (!pod->shape[0])
        return REFUSE(section, "shape",
                      "a torus needs the shape of its largest slice, such as 16x16");
    if (description->tier_count > 1 && description->tiers[1].topology != TOPOLOGY_FAT_TREE)
        return REFUSE(section, "topology", "only a network can join slices of a torus");
    if (!pod->cube)
        return !pod->twist ||
               REFUSE(section, "twist", "only slices of whole cubes can twist; give `cube` too");
    if (pod->shape[0] == 1)
        return REFUSE(section, "cube", "needs a shape with three axes");
    if (pod->shape[0] % pod->cube || pod->shape[1] % pod->cube || pod->shape[2] % pod->cube ||
        shape_chips(pod->shape) / (pod->cube * pod->cube * pod->cube) > TORUS_MAX_CUBES)
        return REFUSE(section, "shape",
                      "must be made of whole cubes of edge %d, at most %d of them", pod->cube,
                      TORUS_MAX_CUBES);
    return true;
}

static bool check_network(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const network_description *network = &state->description.tiers[tier].network;
    if (tier + 1 < state->description.tier_count)
        return REFUSE(
            section + SECTIONS_PER_TIER, "topology",
            "a system has one fat-tree, here \"%s\"; describe its levels with `rack` and `pod`",
            state->tier_names[tier]);
    if (network->pod_nodes && network->pod_nodes < network->rack_nodes)
        return REFUSE(section, "pod", "is smaller than a rack of %d nodes", network->rack_nodes);
    if (!network->gpudirect && !state->description.tiers[tier].via.lanes)
        return REFUSE(section, "gpudirect", "off needs `via`, the link to host memory");
    return true;
}

/* The accelerators that a tier joins; 1 for tier -1. */
static int size_of(const draft *state, int tier)
{
    return tier < 0 ? 1 : tier_size(&state->description.tiers[tier], state->description.per_node);
}

static const char *size_key(const draft *state, int tier)
{
    int wiring = state->description.tiers[tier].topology;
    if (wiring == TOPOLOGY_GRAPH)
        return "matrix";
    return wiring == TOPOLOGY_TORUS ? "shape" : "size";
}

static const provenance *size_provenance(const draft *state, int tier)
{
    return draft_provenance(state, tier_section(tier, TIER_ITSELF), size_key(state, tier));
}

/* Reports the error at the tier's size or at per_node, whichever was set later. */
static bool error_at_size(const draft *state, int tier, model_error *error)
{
    const provenance *node = draft_provenance(state, SECTION_SYSTEM, "per_node");
    if (tier < 0 || node->order > size_provenance(state, tier)->order)
        return error_at_key(state, SECTION_SYSTEM, "per_node", error);
    return error_at_key(state, tier_section(tier, TIER_ITSELF), size_key(state, tier), error);
}

static bool check_size(const draft *state, int tier, model_error *error)
{
    int per_node = state->description.per_node;
    int size = size_of(state, tier);
    int inner = size_of(state, tier - 1);
    const char *name = state->tier_names[tier];
    /* An inherited tier must not come to span nodes only because per_node was lowered. */
    const provenance *node = draft_provenance(state, SECTION_SYSTEM, "per_node");
    bool must_fit_node = state->description.tiers[tier].topology == TOPOLOGY_GRAPH ||
                         (size <= node->prior && supersedes(node, size_provenance(state, tier)));
    if (tier && (size == inner || size % inner))
        error_set(error,
                  "must be a multiple of, and more than, the %d of \"%s\"; change a size, or "
                  "remove a tier with `%s: none`",
                  inner, state->tier_names[tier - 1], name);
    else if (size % per_node && per_node % size)
        error_set(error, "neither divides a node's %d nor is a multiple of it", per_node);
    else if (size > per_node && must_fit_node)
        error_set(error, "is more than a node's %d; change its %s too", per_node,
                  size_key(state, tier));
    else
        return true;
    error_prefix(error, "\"%s\" joins %d accelerators, which ", name, size);
    return error_at_size(state, tier, error);
}

/* A mesh's `links` are split among the peers, so a file that resizes a mesh must state them again.
 * A provenance's `prior` is the value that the setting replaced. */
static bool check_mesh(const draft *state, int tier, model_error *error)
{
    const tier_description *mesh = &state->description.tiers[tier];
    int section = tier_section(tier, TIER_ITSELF);
    int inner = size_of(state, tier - 1);
    int peers = size_of(state, tier) / inner - 1;
    const provenance *links = draft_provenance(state, section, "links");
    const provenance *node = draft_provenance(state, SECTION_SYSTEM, "per_node");
    const provenance *size = mesh->size ? size_provenance(state, tier) : node;
    double old_per_node = supersedes(node, links) ? node->prior : state->description.per_node;
    double old_size = size->prior > 0 ? size->prior : old_per_node;
    if (peers > 0 && links->by && supersedes(size, links) && old_size > 0 &&
        old_size != size_of(state, tier))
        return REFUSE(mesh->size ? section : SECTION_SYSTEM, mesh->size ? "size" : "per_node",
                      "the links of \"%s\" were shared out in a mesh of %.0f; give `links` again "
                      "for one of %d",
                      state->tier_names[tier], old_size, size_of(state, tier));
    return mesh->links * inner >= peers ||
           REFUSE(section, "links",
                  "counts an accelerator's links to all its peers, and this mesh has %d peers",
                  peers);
}

static bool check_tier(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const tier_description *described = &state->description.tiers[tier];
    if (!check_link(state, section + TIER_LINK, error) ||
        (described->via.lanes && !check_link(state, section + TIER_VIA, error)))
        return false;
    topology wiring = described->topology;
    if (wiring == TOPOLOGY_FAT_TREE)
        return check_network(state, tier, error);
    bool can_stage = described->link.role == LINK_HOST || described->link.staging_efficiency < 1 ||
                     described->link.staging_latency_s > 0;
    if (!described->peer_access && !can_stage)
        return REFUSE(section, "peer_access",
                      "off sends data through host memory, which needs a host link; give the tier "
                      "a link such as pcie5");
    if (wiring == TOPOLOGY_GRAPH && !described->matrix.size)
        return REFUSE(section, "matrix", "a graph needs its matrix of links");
    if ((wiring == TOPOLOGY_GRAPH || wiring == TOPOLOGY_TORUS) && tier > 0)
        return REFUSE(section, "topology", "a %s must be the innermost tier",
                      topology_words[wiring]);
    if (wiring == TOPOLOGY_TORUS)
        return check_torus(state, section, error);
    return check_size(state, tier, error) &&
           (wiring != TOPOLOGY_MESH || check_mesh(state, tier, error));
}

bool check_system(const draft *state, model_error *error)
{
    const system_description *description = &state->description;
    if (!description->per_node)
        return REFUSE(SECTION_SYSTEM, "per_node",
                      "is not set; give the accelerators in a host, or extend a preset");
    if (!description->tier_count)
        return error_set(error, "%s: the system has no tiers; add `tiers`, or extend a preset",
                         draft_text(state, SECTION_SYSTEM, "name"));
    if (!*draft_text(state, SECTION_LIBRARY, "name"))
        return REFUSE(SECTION_LIBRARY, "name",
                      "no library is named; try `library: nccl` or `library: ideal`");
    for (int tier = 0; tier < description->tier_count; tier++)
        if (!check_tier(state, tier, error))
            return false;
    int outermost = description->tier_count - 1;
    outermost -= description->tiers[outermost].topology == TOPOLOGY_FAT_TREE;
    if (size_of(state, outermost) >= description->per_node)
        return true;
    error_set(error, "a node has %d accelerators, but no scale-up tier joins more than %d",
              description->per_node, size_of(state, outermost));
    return error_at_size(state, outermost, error);
}
