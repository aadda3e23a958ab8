/* The GPUs and RDMA ports that one rank discovers in its own node. */
#ifndef CALIBRATE_MACHINE_H
#define CALIBRATE_MACHINE_H

#include "run/pci_location.h"

enum {
    BUS_ID_BYTES = 24,
    GPU_MODEL_BYTES = 96
};

/* GPUs of different hosts share an NVLink domain if both of their IDs match. */
typedef struct gpu_fabric {
    bool is_known;                  /* NVML says that the GPU is of a kind that joins a fabric */
    bool has_joined;                /* the fabric manager has set the GPU up */
    unsigned char cluster_uuid[16]; /* all zero if the fabric ends at the node */
    unsigned clique_id;
} gpu_fabric;

typedef struct gpu_vendor {
    bool is_amd;
    const char *tool;            /* "nvidia-smi", which shows the GPUs' state and processes */
    const char *visible_devices; /* the variable that hides GPUs from a process */
} gpu_vendor;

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
    bool supports_rc;         /* RC queue pairs work without rdma_cm: false for EFA and iWARP */
    pci_location data_direct; /* of its second PCIe function; the path is "" if it has none */
} found_port;

typedef struct dmabuf {
    int descriptor;  /* -1 if the memory cannot be exported */
    uint64_t offset; /* of the memory within the DMA-BUF */
} dmabuf;

/* Operations on GPU memory, for code that also builds without the GPU probes. All are synchronous.
 */
typedef struct gpu_memory {
    void *(*allocate)(int gpu, size_t bytes); /* NULL if out of memory */
    void (*release)(int gpu, void *data);
    void (*copy)(int gpu, void *to, const void *from, size_t bytes); /* to or from the host */
    void (*zero)(int gpu, void *data, size_t bytes);
    /* `maps_pcie` asks for addresses on the GPU's own PCIe link, and not through its CPU. */
    dmabuf (*export_dmabuf)(int gpu, void *data, size_t bytes, bool maps_pcie);
} gpu_memory;

typedef struct machine {
    found_gpu gpus[NODE_MAX_GPUS]; /* the GPUs that are visible to this process */
    int gpu_count;
    const gpu_vendor *vendor; /* NULL without GPUs, as is `memory` */
    const gpu_memory *memory;
    found_port ports[NODE_MAX_PORTS];
    int port_count;
} machine;

#endif
