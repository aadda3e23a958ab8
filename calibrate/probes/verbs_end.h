/* One end of a reliable connection: a queue pair, with a buffer to send and one to receive. */
#ifndef CALIBRATE_VERBS_END_H
#define CALIBRATE_VERBS_END_H

#include "probes/verbs_library.h"
#include "run/buffer.h"

enum {
    MOST_IN_FLIGHT = 128, /* as in perftest */
    NO_GPU = -1
};

/* What the other end must know. */
typedef struct rdma_address {
    union ibv_gid gid;
    uint16_t lid;
    enum ibv_mtu mtu;
    uint32_t queue_pair;
    uint32_t key;
    uint64_t target;
} rdma_address;

/* Starts as all zeros. */
typedef struct rdma_end {
    const found_port *port;
    struct ibv_context *device;
    struct ibv_pd *domain;
    struct ibv_cq *completions;
    struct ibv_qp *queues;
    struct ibv_mr *region;
    buffer whole;
    buffer sent; /* these two are its parts */
    buffer received;
    int gid_index;
    bool needs_gid;
    uint32_t inline_bytes;
    rdma_address own;
    rdma_address peer;
    int in_flight;
    int signals; /* that have arrived, and are yet to be taken */
} rdma_end;

/* Close it after a failure too. With a GPU, it fails if that memory does not register. */
readiness rdma_end_open(rdma_end *self, const machine *here, const found_port *port, int gpu,
                        int64_t bytes, model_error *error);
void rdma_end_close(rdma_end *self);

/* `peer` is set first. */
bool rdma_end_connect(rdma_end *self, model_error *error);

/* Starts a write of the buffer's first bytes. The peer learns of one that signals, once it and all
 * before it have arrived. The two ends must take turns to signal. */
void rdma_end_write(rdma_end *self, int64_t bytes, bool signals);

/* Counts what has completed. Returns how many, or -1 if one failed. */
int rdma_end_poll(rdma_end *self, model_error *error);

bool rdma_end_is_up(const rdma_end *self, model_error *error);

#endif
