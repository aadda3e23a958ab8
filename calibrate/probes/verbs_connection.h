/* RDMA connections on one or several rails. Each has a side 0 and a side 1. In a group of two
 * ranks, rank r owns side r. A single rank owns both, on two of its ports. */
#ifndef CALIBRATE_VERBS_CONNECTION_H
#define CALIBRATE_VERBS_CONNECTION_H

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

/* One side of a connection: its reliable (RC) queue pairs and its two buffers. */
typedef struct rdma_endpoint {
    int side;
    int rail;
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

typedef struct rdma_connections {
    /* The caller sets these, and leaves the rest zero. */
    team *group;
    int first_rail;
    int rail_count;  /* a connection for each; on one node, from that rail's port to the next's */
    int64_t bytes;   /* of each buffer */
    bool is_on_gpus; /* GPUDirect RDMA; it is cleared unless every endpoint can register a GPU */
    measurement_mode mode;

    rdma_endpoint *ends; /* this rank's endpoints, by connection and then by side */
    int end_count;
    double round_trip_s; /* from posting a small write to its completion */
    unsigned idle_polls; /* polls since the last completion */
    double idle_since_s;
} rdma_connections;

#define FOR_EACH_END(end, self)                                                                    \
    for (rdma_endpoint * (end) = (self)->ends; (end) < (self)->ends + (self)->end_count; (end)++)

/* Registers the buffers and connects the queue pairs. All ranks of the group get one result. Close
 * the connections even on failure. */
bool rdma_connect(rdma_connections *self, const session *run, model_error *error);
void rdma_close(rdma_connections *self);

/* Opens as many endpoints at once as any task will, so that a low memlock limit shows early. */
readiness rdma_try_registering(const session *run, model_error *why_not);

/* The test pattern that a side sends on a rail. No two senders share one. */
pattern rdma_pattern(int rail, int side);

bool rdma_is_up(const rdma_endpoint *self, model_error *error);

/* Makes room for one notification from the peer. Returns 0 or an errno. */
int rdma_post_receive(const rdma_endpoint *self);

#endif
