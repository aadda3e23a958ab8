/* One endpoint of an RDMA reliable connection (RC): a queue pair and its two buffers. */
#ifndef CALIBRATE_VERBS_ENDPOINT_H
#define CALIBRATE_VERBS_ENDPOINT_H

#include "probes/verbs_library.h"
#include "run/buffer.h"

enum {
    MAX_IN_FLIGHT = 128, /* as in perftest */
    NO_GPU = -1
};

/* What the peer needs in order to connect and to write to this endpoint. */
typedef struct rdma_address {
    union ibv_gid gid;
    uint16_t lid;
    enum ibv_mtu mtu;
    uint32_t queue_pair;
    uint32_t key;    /* the rkey of the receive buffer */
    uint64_t target; /* and its address */
} rdma_address;

/* Starts as all zeros. */
typedef struct rdma_endpoint {
    const found_port *port;
    struct ibv_context *device;
    struct ibv_pd *domain;
    struct ibv_cq *completions;
    struct ibv_qp *queues;
    struct ibv_mr *region;
    buffer whole; /* the registered memory */
    buffer sent;  /* this and `received` are its halves */
    buffer received;
    int gid_index;
    bool needs_gid;
    uint32_t inline_bytes;
    rdma_address own;
    rdma_address peer;
    int in_flight; /* posted writes that have not completed */
    int signals;   /* the peer's writes with immediate data, received and not yet consumed */
} rdma_endpoint;

/* Creates the queue pair, and registers buffers on that GPU or, for NO_GPU, on the host. The
 * endpoint must be closed even if this fails. */
readiness rdma_endpoint_open(rdma_endpoint *self, const machine *here, const found_port *port,
                             int gpu, int64_t bytes, model_error *error);
void rdma_endpoint_close(rdma_endpoint *self);

/* Brings the queue pair to the ready-to-send state. The caller sets `peer` first. */
bool rdma_endpoint_connect(rdma_endpoint *self, model_error *error);

/* Posts an RDMA write. If it `signals`, it carries immediate data, so the peer gets a completion
 * once it and all earlier writes have arrived. The two endpoints must take turns to signal. */
void rdma_endpoint_write(rdma_endpoint *self, int64_t bytes, bool signals);

/* Polls once, and updates `in_flight` and `signals`. Returns the completions, or -1 on an error. */
int rdma_endpoint_poll(rdma_endpoint *self, model_error *error);

bool rdma_endpoint_is_up(const rdma_endpoint *self, model_error *error);

#endif
