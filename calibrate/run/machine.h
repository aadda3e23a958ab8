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
    bool is_known;                  /* NVML answered */
    unsigned char cluster_uuid[16]; /* all zero unless the GPU has joined a fabric */
    unsigned clique_id;
} gpu_fabric;

typedef struct found_gpu {
    char model[GPU_MODEL_BYTES];
    char bus_id[BUS_ID_BYTES];
    int compute_capability; /* 90 for 9.0 */
    int64_t memory_bytes;
    bool is_exclusive; /* in exclusive-process compute mode */
    bool has_c2c;      /* it reaches its CPU by NVLink-C2C, as on Grace */
    gpu_fabric fabric;
    pci_location location;
    uint64_t peers; /* a bit for each GPU that it has peer access to */
    /* The cudaDevP2PAttrPerformanceRank of the link to each GPU. Lower is faster. */
    unsigned char peer_link_ranks[NODE_MAX_GPUS];
} found_gpu;

typedef struct found_port {
    port_facts facts;
    pci_location location;
    bool supports_rc; /* RC queue pairs work without rdma_cm: false for EFA and iWARP */
} found_port;

/* Operations on GPU memory, for code that must also build without CUDA. All are synchronous. */
typedef struct gpu_memory {
    void *(*allocate)(int gpu, size_t bytes); /* NULL if out of memory */
    void (*release)(int gpu, void *data);
    void (*copy)(int gpu, void *to, const void *from, size_t bytes); /* to or from the host */
    void (*zero)(int gpu, void *data, size_t bytes);
    int (*export_dmabuf)(int gpu, void *data, size_t bytes); /* a descriptor, or -1 */
} gpu_memory;

typedef struct machine {
    found_gpu gpus[NODE_MAX_GPUS]; /* the GPUs that are visible to this process */
    int gpu_count;
    const gpu_memory *memory; /* NULL without GPUs */
    found_port ports[NODE_MAX_PORTS];
    int port_count;
} machine;

#endif
