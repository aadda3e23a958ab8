/* RDMA writes over one or several connections at once. Each connection has a side 0 and a side 1.
 * In a group of two ranks, rank r owns side r. A single rank owns both, on two of its ports. */
#ifndef CALIBRATE_VERBS_TRAFFIC_H
#define CALIBRATE_VERBS_TRAFFIC_H

#include "probes/verbs_endpoint.h"

typedef struct rdma_traffic {
    /* The caller sets these, and leaves the rest zero. */
    team *group;
    int first_rail;
    int rail_count;  /* a connection for each; on one node, from that rail's port to the next's */
    int64_t bytes;   /* of each buffer */
    bool is_on_gpus; /* GPUDirect RDMA; it is cleared unless every endpoint can register a GPU */
    measurement_mode mode;

    rdma_endpoint *ends; /* this rank's endpoints, by connection and then by side */
    int end_count;
    int side_count;      /* the sides that this rank owns: 1 or 2 */
    double round_trip_s; /* from posting a small write to its completion */
    unsigned idle_polls; /* polls since the last completion */
    double idle_since_s;
} rdma_traffic;

/* Connects the rails and tests each with a few writes. All ranks get one result. Close it even on
 * failure. */
bool rdma_traffic_open(rdma_traffic *self, const session *run, model_error *error);
void rdma_traffic_close(rdma_traffic *self);

/* A benchmark of one-way latency or of the time per streamed message, according to `mode`. */
benchmark rdma_traffic_benchmark(rdma_traffic *self);

#endif
