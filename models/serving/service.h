/* A checked service on a system: everything that is the same for all of its deployments. */
#ifndef MODELS_SERVING_SERVICE_H
#define MODELS_SERVING_SERVICE_H

#include "models/collective/description.h"
#include "models/transformer/architecture.h"
#include "models/transformer/roofline.h"

/* How a matrix is stored, and how fast it multiplies. */
typedef struct weight_format {
    double bytes; /* of one weight, with its share of the scales */
    double s_per_flop;
} weight_format;

typedef struct service {
    model_service settings; /* the caller's, with the defaults filled in */
    const architecture *model;
    const model_system *system;
    model_status (*predict)(const model_system *, const model_query *, model_prediction *);
    const accelerator_description *accelerator;
    const engine_description *engine;
    int per_node;   /* accelerators in a node */
    int per_domain; /* accelerators in the largest scale-up (NVLink) domain */

    /* service_prepare() works these out from the members above. */
    int layers_of[LAYER_KINDS];
    int routed_layers;
    kernel_rates rates;        /* with no fixed cost, since a step counts its kernels apart */
    weight_format unquantized; /* of the embedding, the head and the routers */
    weight_format attention;
    weight_format mlp;
    double cache_value_bytes;
    double kernels; /* that a step launches, over all layers */

    /* What the user's own runs say. */
    double tpot_scale; /* measured over predicted */
    double ttft_scale;
    double correlation; /* of their errors with this service's */
    int timed_gpus[2]; /* the most in a run of this very service: with shared pools, and separate */
} service;

void service_prepare(service *job);

#endif
