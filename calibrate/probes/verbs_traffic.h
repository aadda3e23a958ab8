/* RDMA writes over one or several connections at once. Each joins side 0 to side 1. A group of two
 * ranks has a side each, and a group of one has both. */
#ifndef CALIBRATE_VERBS_TRAFFIC_H
#define CALIBRATE_VERBS_TRAFFIC_H

#include "probes/verbs_end.h"
#include "run/timing.h"

/* What it says of the other rank's side is not read. */
typedef struct rdma_route {
    const found_port *ports[2]; /* NULL if this node lacks it */
    int gpus[2];                /* whose memory to use, or NO_GPU */
} rdma_route;

typedef struct rdma_traffic {
    team *group;
    rdma_end *ends; /* this rank's: the sides of a connection are next to each other */
    int end_count;
    int first_side;
    int side_count;
    bool is_on_gpus;
    measurement_mode mode;
    double round_trip_s; /* from posting a small write to its completion */
    unsigned idle_polls;
    double idle_since_s;
} rdma_traffic;

/* Connects, and sees that every end is answered. It uses GPU memory if that registers at every
 * end, and otherwise host memory. The ranks get the same result. Close it after a failure too. */
bool rdma_traffic_open(rdma_traffic *self, team *group, const machine *here,
                       const rdma_route *routes, int count, int64_t bytes, model_error *error);
void rdma_traffic_close(rdma_traffic *self);

/* Times one message one way, or one of a stream, by the traffic's `mode`. */
experiment rdma_traffic_experiment(rdma_traffic *self);

#endif
