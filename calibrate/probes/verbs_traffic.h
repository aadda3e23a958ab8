/* RDMA writes over one or several connections at once. Each connection has a side 0 and a side 1.
 * In a group of two ranks, rank r owns side r. A single rank owns both, on two of its ports. */
#ifndef CALIBRATE_VERBS_TRAFFIC_H
#define CALIBRATE_VERBS_TRAFFIC_H

#include "probes/verbs_endpoint.h"
#include "run/timing.h"

/* The two sides of one connection. A rank reads only the sides that it owns. */
typedef struct rdma_route {
    const found_port *ports[2]; /* NULL if this node lacks the port */
    int gpus[2];                /* the GPU that holds the buffers; NO_GPU for host memory */
} rdma_route;

typedef struct rdma_traffic {
    team *group;
    rdma_endpoint *ends; /* this rank's endpoints, by connection and then by side */
    int end_count;
    int side_count;  /* the sides that this rank owns: 1 or 2 */
    bool is_on_gpus; /* the buffers are in GPU memory (GPUDirect RDMA) */
    measurement_mode mode;
    double round_trip_s; /* from posting a small write to its completion */
    unsigned idle_polls; /* polls since the last completion */
    double idle_since_s;
} rdma_traffic;

/* Connects the routes and tests each with a few writes. It uses GPU memory if that registers at
 * every endpoint, and otherwise host memory. All ranks get one result. Close it even on failure. */
bool rdma_traffic_open(rdma_traffic *self, team *group, const machine *here,
                       const rdma_route *routes, int count, int64_t bytes, model_error *error);
void rdma_traffic_close(rdma_traffic *self);

/* A benchmark of one-way latency or of the time per streamed message, according to `mode`. */
benchmark rdma_traffic_benchmark(rdma_traffic *self);

#endif
