/* libibverbs, loaded at run time, and the ports that it finds. Posting and polling are inline in
 * its header, and go straight to the device's provider. */
#ifndef CALIBRATE_VERBS_LIBRARY_H
#define CALIBRATE_VERBS_LIBRARY_H

#include "probes/mlx5_api.h"
#include "run/dynamic_library.h"
#include "run/probe.h"

/* The header's macro calls an inline wrapper, which would need libibverbs at link time. */
#undef ibv_query_port

/* clang-format off */
#define VERBS_FUNCTIONS(X)                                                                         \
    X(_ibv_query_gid_ex) X(ibv_alloc_pd) X(ibv_close_device) X(ibv_create_cq) X(ibv_create_qp)     \
    X(ibv_dealloc_pd) X(ibv_dereg_mr) X(ibv_destroy_cq) X(ibv_destroy_qp) X(ibv_free_device_list)  \
    X(ibv_get_device_list) X(ibv_modify_qp) X(ibv_open_device) X(ibv_query_device)                 \
    X(ibv_query_port) X(ibv_reg_dmabuf_mr) X(ibv_reg_mr_iova2) X(ibv_wc_status_str)
/* clang-format on */

typedef struct verbs_library {
    VERBS_FUNCTIONS(FUNCTION_POINTER)
    NEWER_VERBS_FUNCTIONS(DECLARED_POINTER) /* these and the next may be NULL */
    MLX5_FUNCTIONS(DECLARED_POINTER)
} verbs_library;

extern verbs_library verbs;

/* Loads the library and lists the ports, in order of their place on PCIe. */
bool verbs_discover(session *run, model_error *why_not);

/* Returns NULL and sets errno on failure. */
struct ibv_context *verbs_open_device(const char *name);

/* On failure the result is all zeros, so the port does not count as active. */
struct ibv_port_attr verbs_port_state(struct ibv_context *device, int port);

/* Reads a setting such as NCCL_IB_TC, in decimal or hex, so that the probe uses the
 * fabric as NCCL does. Returns `otherwise` unless it holds a number from 0 to `max`. */
int nccl_setting(const char *name, int max, int otherwise);

/* Whether the port has a Data Direct function on the PCIe switch of that GPU. */
bool port_has_data_direct_to(const found_port *port, const found_gpu *gpu);

/* "mlx5_0:1", as NCCL writes it. */
typedef struct port_name {
    char text[RAIL_NAME_BYTES];
} port_name;
port_name name_of_port(const found_port *port);

/* Sets a message that names the port and what to check. Returns false. */
bool error_port_is_down(model_error *error, const found_port *port);

#endif
