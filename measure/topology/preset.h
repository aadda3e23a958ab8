/* The parts of a system, usually a stock one, that are compared with a discovered node. */
#ifndef MEASURE_PRESET_H
#define MEASURE_PRESET_H

#include "measure/systems/parameters.h"
#include "measure/topology/node_facts.h"

/* One tier within the scale-up domain. It does not own its strings. */
typedef struct tier_summary {
    const char *name;
    const char *topology;
    const char *link;
    int size;     /* accelerators in one domain of the tier */
    double links; /* of one accelerator */
    int lanes;    /* overrides the link's lanes, unless it is 0 */
    bool is_pcie;
} tier_summary;

typedef struct preset {
    model_system *system;
    int per_node;
    const char *accelerator;
    tier_summary tiers[MODEL_MAX_TIERS]; /* within the scale-up domain */
    int tier_count;
    bool has_cards; /* PCIe joins its GPUs, which are not all on one board with direct links */

    const char *network; /* the tier's name; NULL if there is none */
    int nics;
    double nic_bits_per_s;
    model_link network_link;
    port_kind network_port;
    bool has_plain_network; /* InfiniBand or RoCE, whose ports come in any count and speed */
    pcie_slot slot;         /* of a NIC, or else of a GPU */
} preset;

/* The name "tier.key", or "key" for a NULL tier, and the parameter of that name. */
parameter_name tier_key(const char *tier, const char *key);
model_parameter tier_parameter(const model_system *system, const char *tier, const char *key);

/* A view of a system that the caller still owns, and so must not close through it. */
preset preset_of(const model_system *system);

/* The caller closes its `system`, which is NULL after a failure. */
preset preset_open(const char *name_or_path, model_error *error);

/* Whether a tier's flag, such as "gpudirect", is on. */
bool preset_has(const preset *base, const char *tier, const char *flag);

typedef struct stock_text {
    char text[256]; /* "" if the entry has no such key */
    bool is_inherited;
} stock_text;

stock_text stock_text_of(model_part part, const char *name, const char *key);

/* The kind of port that a stock link is for. */
port_kind port_kind_of_link(const char *name);

/* The stock accelerator whose own `device_names` hold this name; NULL if there is none. A near name
 * is often other hardware, so only the whole name counts. */
const char *accelerator_of_device(const char *device_name);

/* Whether a preset joins a whole node of these with links other than PCIe, as on an SXM board. */
bool accelerator_is_on_a_board(const char *accelerator);

#endif
