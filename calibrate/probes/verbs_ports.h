/* libibverbs, loaded at run time, the ports that it finds, and which of them are measured. Posting
 * and polling are inline in its header, and go straight to the device's provider. */
#ifndef CALIBRATE_VERBS_PORTS_H
#define CALIBRATE_VERBS_PORTS_H

#include "probes/buffer.h"
#include "probes/dynamic_library.h"
#include "probes/mlx5_api.h"
#include "run/probe.h"

/* The header's macro calls an inline wrapper, which would need libibverbs at link time. */
#undef ibv_query_port

/* clang-format off */
#define VERBS_FUNCTIONS(X)                                                                         \
    X(_ibv_query_gid_ex) X(ibv_alloc_pd) X(ibv_close_device) X(ibv_create_cq) X(ibv_create_qp)     \
    X(ibv_dealloc_pd) X(ibv_dereg_mr) X(ibv_destroy_cq) X(ibv_destroy_qp)                          \
    X(ibv_get_device_list) X(ibv_modify_qp) X(ibv_open_device) X(ibv_query_device)                 \
    X(ibv_query_port) X(ibv_reg_dmabuf_mr) X(ibv_reg_mr_iova2) X(ibv_wc_status_str)
/* clang-format on */

typedef struct verbs_library {
    VERBS_FUNCTIONS(HEADER_POINTER)
    NEWER_VERBS_FUNCTIONS(DECLARED_POINTER) /* may be NULL */
} verbs_library;

typedef struct mlx5_library {
    MLX5_FUNCTIONS(DECLARED_POINTER) /* any may be NULL */
} mlx5_library;

extern verbs_library verbs;
extern mlx5_library mlx5;

/* Loads the library and lists the ports, in order of their place on PCIe. */
bool verbs_discover(session *run, model_error *why_not);

/* On failure the result is all zeros, so the port does not count as active. */
struct ibv_port_attr verbs_port_state(struct ibv_context *device, int port);

/* Whether the port has a Data Direct function on the PCIe switch of that GPU. */
bool port_has_data_direct_to(const found_port *port, const found_gpu *gpu);

/* Sets a message that names the port and what to check. Returns false. */
bool error_port_is_down(model_error *error, const found_port *port);

/* Chooses the run's rails: the ports that --rdma-devices names or else, of the active ports that
 * NCCL_IB_HCA allows, those of the link layer and rate with the most total bandwidth. All ranks
 * call it together. */
bool rails_choose(session *run, model_error *why_not);

/* The GPU nearest to the port; ON_HOST if that is so far that NCCL would not use GPUDirect either.
 * Ties go to the GPU with the fewest `uses`, which it counts. */
int nearest_gpu(const session *run, const found_port *port, int uses[NODE_MAX_GPUS]);

#endif
