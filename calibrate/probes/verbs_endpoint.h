/* One endpoint of an RDMA connection: its reliable (RC) queue pairs and its two buffers. */
#ifndef CALIBRATE_VERBS_ENDPOINT_H
#define CALIBRATE_VERBS_ENDPOINT_H

#include "probes/verbs_ports.h"

enum {
    MAX_IN_FLIGHT = 128, /* on all queue pairs together; as in perftest */
    QUEUE_PAIRS = 8      /* each stays on one member of a bond, so one alone cannot fill it */
};

/* What the peer needs in order to connect and to write to this endpoint. */
typedef struct rdma_address {
    union ibv_gid gid;
    uint16_t lid;
    enum ibv_mtu mtu;
    uint32_t queue_pair_numbers[QUEUE_PAIRS];
    uint32_t rkey;
    uint64_t buffer_address; /* of the receive buffer */
} rdma_address;

typedef struct rdma_endpoint {
    const found_port *port;
    struct ibv_context *device;
    struct ibv_pd *domain;
    struct ibv_cq *completions;
    struct ibv_qp *queue_pairs[QUEUE_PAIRS];
    struct ibv_mr *region;
    buffer whole;    /* the registered memory */
    buffer sent;     /* the first half of `whole` */
    buffer received; /* the second half */
    int gid_index;
    bool needs_gid;        /* packets need a global routing header, as on RoCE */
    uint32_t inline_bytes; /* writes up to this size are sent inline */
    rdma_address own;
    rdma_address peer;
    int turn;          /* the queue pair of the last write that did not notify */
    int in_flight;     /* posted writes that have not completed */
    int notifications; /* the peer's writes with immediate data, not yet consumed */
} rdma_endpoint;

/* Creates the queue pairs, and registers buffers in `place`, a GPU or ON_HOST. `self` must
 * start as all zeros, and must be closed even if this fails. */
readiness rdma_endpoint_open(rdma_endpoint *self, const machine *here, const found_port *port,
                             int place, int64_t bytes, model_error *error);
void rdma_endpoint_close(rdma_endpoint *self);

/* Brings the queue pairs to the ready-to-send state. The caller sets `peer` first. */
bool rdma_endpoint_connect(rdma_endpoint *self, model_error *error);

/* Posts an RDMA write, on each queue pair in turn. With `notifies_peer` it takes the first and
 * carries immediate data, so the peer gets a completion once it has arrived. The two endpoints must
 * take turns to notify. */
void rdma_endpoint_write(rdma_endpoint *self, int64_t bytes, bool notifies_peer);

/* Updates `in_flight` and `notifications`. Returns the number of completions; -1 on an error. */
int rdma_endpoint_poll(rdma_endpoint *self, model_error *error);

bool rdma_endpoint_is_up(const rdma_endpoint *self, model_error *error);

#endif
