/* The GPUs and RDMA ports that one rank discovers in its own node, and their places on PCIe. */
#ifndef CALIBRATE_MACHINE_H
#define CALIBRATE_MACHINE_H

#include "measure/topology/node_facts.h"

enum {
    BUS_ID_BYTES = 24,
    GPU_MODEL_BYTES = 96,
    PORT_NAME_BYTES = 80
};

/* From sysfs. Virtual machines often hide it. */
typedef struct pci_location {
    char path[512]; /* its sysfs path, which names each bridge above it; "" if hidden */
    int numa_node;  /* -1 if hidden */
    pcie_slot slot;
} pci_location;

typedef enum pci_distance {
    PCI_SAME_SWITCH,
    PCI_SAME_NUMA_NODE,
    PCI_ACROSS_NUMA_NODES
} pci_distance;

/* GPUs of different hosts share an NVLink domain if both of their IDs match. */
typedef struct gpu_fabric {
    bool is_known;            /* NVML says that the GPU is of a kind that joins a fabric */
    bool has_joined;          /* the fabric manager has set the GPU up */
    uint64_t cluster_uuid[2]; /* all zero if the fabric ends at the node */
    unsigned clique_id;
} gpu_fabric;

typedef struct found_gpu {
    char model[GPU_MODEL_BYTES];
    char bus_id[BUS_ID_BYTES];
    int compute_capability; /* 90 for 9.0; 0 on AMD */
    char amd_target[16];    /* "gfx942" */
    int64_t memory_bytes;
    bool is_exclusive;    /* in exclusive-process compute mode */
    bool lacks_gpudirect; /* its driver says that no NIC can reach its memory */
    bool has_c2c;         /* it reaches its CPU by NVLink-C2C, as on Grace */
    gpu_fabric fabric;
    pci_location location;
    uint64_t peers; /* a bit for each GPU that it has peer access to */
    /* The runtime's performance rank of the link to each GPU. Equal links have equal ranks. */
    unsigned char peer_link_ranks[NODE_MAX_GPUS];
    unsigned char xgmi_links[NODE_MAX_GPUS]; /* the direct links to each GPU */
} found_gpu;

typedef struct found_port {
    port_facts facts;
    pci_location location;
    bool supports_rc;           /* RC queue pairs work without rdma_cm: false for EFA and iWARP */
    pci_location data_direct;   /* of its second PCIe function; the path is "" if it has none */
    char name[PORT_NAME_BYTES]; /* "mlx5_0:1", as NCCL writes it */
    struct ibv_device *device;
} found_port;

typedef struct machine {
    found_gpu gpus[NODE_MAX_GPUS]; /* the GPUs that are visible to this process */
    int gpu_count;
    bool has_amd_gpus;
    found_port ports[NODE_MAX_PORTS];
    int port_count;
} machine;

/* `folder` is the device's folder in sysfs, or a link to it. */
pci_location pci_location_at(const char *folder);
pci_distance pci_distance_between(const pci_location *first, const pci_location *second);

/* False if sysfs hides the bridges. Devices on one switch then seem to share only a NUMA node. */
bool pci_shows_bridges(const pci_location *location);

/* The first line of a file, without its end; "" if there is none. */
typedef struct sysfs_line {
    char text[1024];
} sysfs_line;
PRINTF_LIKE(1) sysfs_line sysfs_text(const char *path_format, ...);

/* The number that the line starts with; NaN if there is none. */
double sysfs_number(sysfs_line line);

/* Binds this thread to the processors near the device, within the launcher's binding, so that
 * memory it touches first is local too. NULL restores the launcher's binding. */
void bind_thread_near(const pci_location *location);

/* How many processors the launcher allows. The first call saves that binding, so it must come
 * before any thread is started or bound. */
int allowed_processors(void);

#endif
