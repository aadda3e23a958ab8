/* What nvidia-smi topo -m, rocm-smi, NCCL's XML, ibstat and ibv_devinfo show of one node's GPUs and
 * network ports. Zero and "" stand for "not shown". */
#ifndef MEASURE_NODE_FACTS_H
#define MEASURE_NODE_FACTS_H

#include "measure/support/names.h"
#include "measure/text/text_format.h"

#define NODE_MAX_GPUS         64
#define NODE_MAX_PORTS        256
#define NODE_MAX_BONDED_PORTS 16

typedef struct pcie_slot {
    int generation;
    int lanes;
} pcie_slot;

typedef struct gpu_facts {
    int count;
    bool shows_links; /* the tool lists links, so a 0 in `links` means that there is none */
    /* NVLink or xGMI links between two GPUs. Behind a switch, each pair has all of a GPU's. */
    unsigned char links[NODE_MAX_GPUS][NODE_MAX_GPUS];
    bool links_are_direct; /* known not to pass through a switch */
    bool may_be_partial;   /* from one job's NCCL dump, so the node may have more GPUs */
    int per_pcie_switch;   /* GPUs below one */
    int per_numa_node;
    int nearby_nics; /* those nearest to the GPUs, according to nvidia-smi */
    bool is_nvidia;
    bool is_amd;
    int compute_capability; /* 90 for 9.0 */
    char amd_target[16];    /* "gfx950" */
    pcie_slot slot;
    const char *accelerator; /* their name in the database */
    bool lacks_gpudirect;    /* no NIC can reach their memory */
    bool shows_peer_access;
    bool has_peer_access; /* between some two of them */
} gpu_facts;

typedef enum port_kind {
    PORT_KIND_UNKNOWN,
    PORT_KIND_INFINIBAND,
    PORT_KIND_ETHERNET,
    PORT_KIND_EFA
} port_kind;

typedef struct port_facts {
    char device[64];
    int number;
    bool is_down;
    port_kind kind;
    double rate_bits_per_s; /* of one member, if it is a bond */
    int bond;               /* the members that carry traffic; 1 for a plain port */
    int mtu_bytes;
    pcie_slot slot;
} port_facts;

typedef struct node_facts {
    gpu_facts gpus;
    port_facts ports[NODE_MAX_PORTS];
    int port_count;
    bool has_connectx;         /* NICs named mlx, which are InfiniBand or RoCE */
    int host_ranks;            /* for a system of MPI on host memory: processes per node */
    double sockets_bits_per_s; /* for such a system without RDMA: its fastest interface */
} node_facts;

/* Reads files, folders or "-" into `node`, and lists in `sources` the files that held a topology.
 * Both start as all zeros. */
bool topology_read(char *const *paths, size_t count, node_facts *node, name_list *sources,
                   model_error *error);

/* Adds what one file shows to `node`, and returns whether it holds any of those tools' output. */
bool topology_survey(input_file *input, node_facts *node);
bool topology_is_in(const input_file *input);

/* What a topology parser reports to, while it reads one file. */
typedef struct node_survey {
    input_file *input;
    node_facts *node;
    bool found_any;
    name_list *sources; /* of topology_read() */
} node_survey;

/* These add to what other tools showed, and fail the input where they contradict it. */
void survey_add_gpus(node_survey *survey, long line, const gpu_facts *gpus);
void survey_add_port(node_survey *survey, long line, const port_facts *port);

#endif
