#include "consistency.h"

#include "error.h"
#include "models/fabric/fabric.h"
#include "names.h"

#include <math.h>
#include <string.h>

/* Points at `key`, or at where the system was named if nothing set that key. */
static model_status blame(const draft *state, int section, const char *key, model_error *error)
{
    char name[NAME_CAPACITY];
    slot_name(state, slot_named(section, key), name);
    error_prepend(error, "%s: ", name);
    const provenance *set = draft_setting(state, section, key);
    if (set->line)
        error_prepend(error, "%s:%d: ", text_of(&state->texts, set->origin), set->line);
    else if (!set->origin && draft_setting(state, SECTION_SYSTEM, "name")->origin)
        error_prepend(error, "%s: ",
                      text_of(&state->texts, draft_setting(state, SECTION_SYSTEM, "name")->origin));
    return MODEL_ERROR_DESCRIPTION;
}

#define BLAME(section, key, ...) (error_set(error, __VA_ARGS__), blame(state, section, key, error))

static bool is_power_of_two(double value)
{
    int exponent;
    return frexp(value, &exponent) == 0.5;
}

/* Whether one was set by a later file or call than the other. */
static bool supersedes(const provenance *later, const provenance *earlier)
{
    return later->order > earlier->order && later->origin != earlier->origin;
}

/* A link that is known only by its rate has one lane and no encoding, so stating its real ones
 * would multiply the rate. */
static bool would_rescale_rate(const draft *state, int section, const char *key, double value)
{
    const provenance *rate = draft_setting(state, section, "rate");
    const provenance *set = draft_setting(state, section, key);
    return !draft_setting(state, section, "signalling")->origin && supersedes(set, rate) &&
           value != set->prior && strcmp(text_of(&state->texts, set->prior_origin), "default") == 0;
}

static model_status check_rate(const draft *state, int section, model_error *error)
{
    const link_description *link = draft_section(state, section);
    if (link->signalling_bytes_per_s <= 0)
        return BLAME(section, "rate",
                     "is not set; name a link, such as ib-ndr or pcie5, or give its rate");
    const char *factor = would_rescale_rate(state, section, "lanes", link->lanes) ? "lanes"
                         : would_rescale_rate(state, section, "encoding", link->encoding)
                             ? "encoding"
                             : NULL;
    if (factor)
        return BLAME(section, factor,
                     "this link is known only by its whole rate; give `rate` or `signalling` too");
    return MODEL_OK;
}

model_status check_link(const draft *state, int section, model_error *error)
{
    const link_description *link = draft_section(state, section);
    if (link->largest_mtu_bytes > 0 && (link->max_payload_bytes > link->largest_mtu_bytes ||
                                        !is_power_of_two(link->max_payload_bytes)))
        return BLAME(section, "max_payload",
                     "must be a power of two up to %.0f B on this link (an Ethernet MTU of 1500 "
                     "carries 1024, and one of 9000 carries 4096)",
                     link->largest_mtu_bytes);
    if (link->max_payload_bytes <= 0 && (link->header_bytes > 0 || link->flit_bytes > 1))
        return BLAME(section, "max_payload", "is needed beside a header or a flit size");
    if (link->frame_payload_bytes > link->frame_bytes ||
        (link->frame_bytes > 0 && link->frame_payload_bytes <= 0))
        return BLAME(section, "frame_payload", "must be from 1 B to the frame's size");
    return check_rate(state, section, error);
}

static model_status check_torus(const draft *state, int section, model_error *error)
{
    const torus_description *pod =
        &((const tier_description *)draft_section(state, section))->torus;
    if (!pod->shape[0])
        return BLAME(section, "shape", "a torus needs the shape of its largest slice");
    if (state->description.tier_count > 1 &&
        state->description.tiers[1].topology != TOPOLOGY_FAT_TREE)
        return BLAME(section, "topology", "only a network can join slices of a torus");
    if (!pod->cube)
        return pod->twist ? BLAME(section, "twist", "only slices of whole cubes can twist")
                          : MODEL_OK;
    if (pod->shape[0] == 1)
        return BLAME(section, "cube", "needs a shape with three axes");
    if (pod->shape[0] % pod->cube || pod->shape[1] % pod->cube || pod->shape[2] % pod->cube ||
        shape_chips(pod->shape) / (pod->cube * pod->cube * pod->cube) > TORUS_MAX_CUBES)
        return BLAME(section, "shape", "must be made of whole cubes of edge %d, at most %d of them",
                     pod->cube, TORUS_MAX_CUBES);
    return MODEL_OK;
}

static model_status check_network(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const tier_description *described = &state->description.tiers[tier];
    const network_description *network = &described->network;
    if (tier + 1 < state->description.tier_count)
        return BLAME(section + SECTIONS_PER_TIER, "topology",
                     "a system has one fat-tree, here \"%s\"; give its levels as rack and pod",
                     state->tier_names[tier]);
    if (network->pod_nodes && network->pod_nodes < network->rack_nodes)
        return BLAME(section, "pod", "is smaller than a rack of %d nodes", network->rack_nodes);
    if (!network->gpudirect && !described->via.lanes)
        return BLAME(section, "gpudirect", "off needs `via`, the link to host memory");
    return MODEL_OK;
}

static const char *size_key(const tier_description *tier)
{
    return tier->topology == TOPOLOGY_GRAPH   ? "matrix"
           : tier->topology == TOPOLOGY_TORUS ? "shape"
                                              : "size";
}

/* Of a tier's size and per_node, the one set later is the likelier mistake. */
static model_status blame_size(const draft *state, int tier, model_error *error)
{
    int section = tier_section(tier, TIER_ITSELF);
    const char *key = size_key(&state->description.tiers[tier]);
    bool node_is_later = draft_setting(state, SECTION_SYSTEM, "per_node")->order >
                         draft_setting(state, section, key)->order;
    return node_is_later ? blame(state, SECTION_SYSTEM, "per_node", error)
                         : blame(state, section, key, error);
}

static model_status check_size(const draft *state, int tier, model_error *error)
{
    const system_description *description = &state->description;
    int size = tier_size(&description->tiers[tier], description->per_node);
    int inner = tier ? tier_size(&description->tiers[tier - 1], description->per_node) : 1;
    const char *name = state->tier_names[tier];
    if (tier && (size == inner || size % inner)) {
        error_set(error,
                  "\"%s\" joins %d accelerators, which must be a multiple of, and more than, the "
                  "%d of \"%s\"; change a size, or remove a tier with `%s: none`",
                  name, size, inner, state->tier_names[tier - 1], name);
        return blame_size(state, tier, error);
    }
    if (size % description->per_node && description->per_node % size) {
        error_set(error,
                  "\"%s\" joins %d accelerators, which neither divides a node's %d nor is a "
                  "multiple of it",
                  name, size, description->per_node);
        return blame_size(state, tier, error);
    }
    const provenance *node = draft_setting(state, SECTION_SYSTEM, "per_node");
    const char *key = size_key(&description->tiers[tier]);
    bool was_in_node =
        supersedes(node, draft_setting(state, tier_section(tier, TIER_ITSELF), key)) &&
        size <= node->prior;
    bool is_graph = description->tiers[tier].topology == TOPOLOGY_GRAPH;
    if (size > description->per_node && (was_in_node || is_graph)) {
        error_set(error, "\"%s\" joins %d accelerators, more than a node's %d; change its %s too",
                  name, size, description->per_node, key);
        return blame_size(state, tier, error);
    }
    return MODEL_OK;
}

/* A mesh's `links` are split among the peers, so they mean something else in a mesh of another
 * size. */
static model_status check_mesh(const draft *state, int tier, model_error *error)
{
    const system_description *description = &state->description;
    const tier_description *mesh = &description->tiers[tier];
    int section = tier_section(tier, TIER_ITSELF);
    int size = tier_size(mesh, description->per_node);
    int inner = tier ? tier_size(mesh - 1, description->per_node) : 1;
    int peers = size / inner - 1;
    const provenance *links = draft_setting(state, section, "links");
    const provenance *node = draft_setting(state, SECTION_SYSTEM, "per_node");
    const provenance *sized = mesh->size ? draft_setting(state, section, "size") : node;
    double former_node = supersedes(node, links) ? node->prior : description->per_node;
    double former_size = sized->prior > 0 ? sized->prior : former_node;
    if (peers > 0 && links->origin && supersedes(sized, links) && former_size > 0 &&
        former_size != size) {
        error_set(error,
                  "the links of \"%s\" were shared out in a mesh of %.0f; give `links` again for "
                  "one of %d",
                  state->tier_names[tier], former_size, size);
        return mesh->size ? blame(state, section, "size", error)
                          : blame(state, SECTION_SYSTEM, "per_node", error);
    }
    if (mesh->links * inner < peers)
        return BLAME(section, "links",
                     "counts an accelerator's links to all its peers, and this mesh has %d peers",
                     peers);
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
        return BLAME(section, "peer_access",
                     "off stages data over a host link, and this is none; give the tier a link "
                     "such as pcie5");
    if (wiring == TOPOLOGY_GRAPH && !described->matrix.size)
        return BLAME(section, "matrix", "a graph needs its matrix of links");
    if ((wiring == TOPOLOGY_GRAPH || wiring == TOPOLOGY_TORUS) && tier > 0)
        return BLAME(section, "topology", "a %s must be the innermost tier",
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
    return outermost < 0 ? blame(state, SECTION_SYSTEM, "per_node", error)
                         : blame_size(state, outermost, error);
}

model_status check_system(const draft *state, model_error *error)
{
    const system_description *description = &state->description;
    if (!description->per_node)
        return BLAME(SECTION_SYSTEM, "per_node",
                     "is not set; give it, or a system that this extends");
    if (!description->tier_count)
        return FAIL(error, MODEL_ERROR_DESCRIPTION, "%s: the system has no tiers",
                    draft_text(state, SECTION_SYSTEM, "name"));
    if (!*draft_text(state, SECTION_LIBRARY, "name"))
        return BLAME(SECTION_LIBRARY, "name",
                     "no library is named; try `library: nccl` or `library: ideal`");
    for (int tier = 0; tier < description->tier_count; tier++) {
        model_status status = check_tier(state, tier, error);
        if (status != MODEL_OK)
            return status;
    }
    return check_node_is_joined(state, error);
}
