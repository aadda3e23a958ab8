/* The parts of a system that are compared with a discovered node. */
#ifndef MEASURE_PRESET_H
#define MEASURE_PRESET_H

#include "measure/topology/node_facts.h"

#define PRESET_NAME_BYTES 64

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
    const char *library;
    tier_summary tiers[MODEL_MAX_TIERS]; /* within the scale-up domain */
    int tier_count;
    const char *matrix; /* of the innermost tier; "" unless it is a graph */

    const char *network; /* the tier's name; NULL if there is none */
    int nics;
    model_link network_link;
    port_kind network_port;
    bool network_reduces; /* in its switches, as with SHARP */
    pcie_slot slot;       /* of a NIC, or else of a GPU */
} preset;

/* The parameter "tier.key", or "key" if `tier` is "". An absent one has the text "" and value 0. */
model_parameter preset_parameter(const model_system *system, const char *tier, const char *key);

/* A view of a system that the caller still owns, and so must not close through it. */
preset preset_of(const model_system *system);

bool preset_open(const char *name_or_path, preset *opened, model_error *error);
void preset_close(preset *opened);

/* Whether a tier's flag, such as "gpudirect", is on. */
bool preset_has(const preset *base, const char *tier, const char *flag);

/* Whether its GPUs are cards, which PCIe joins, and not on a board with direct links. */
bool is_card(const preset *base);

double port_bits_per_s(const preset *base);

/* Whether its network is InfiniBand or RoCE, whose ports come in any count and speed. */
bool has_plain_network(const preset *base);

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
