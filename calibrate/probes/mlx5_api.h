/* What the verbs probe uses of libmlx5, and of a newer libibverbs than the build may have. All of
 * it is optional. tests/vendor_headers holds it against the real headers. */
#ifndef CALIBRATE_MLX5_API_H
#define CALIBRATE_MLX5_API_H

#include <infiniband/verbs.h>
#include <stdbool.h>

enum {
    MLX5_QUERY_LAG_PORTS = 1 << 9,
    MLX5_ACCESS_DATA_DIRECT = 1
};

/* The start of struct mlx5dv_context. The library fills later members only on request. */
typedef struct mlx5_capabilities {
    uint64_t unused_version_and_flags[2];
    uint64_t comp_mask; /* what is asked for, and then what was answered */
    char unused_capabilities[72];
    uint8_t num_lag_ports;
} mlx5_capabilities;

/* clang-format off */
/* Those of Data Direct are from rdma-core 54. */
#define MLX5_FUNCTIONS(X)                                                                          \
    X(int, mlx5dv_get_data_direct_sysfs_path, (struct ibv_context *, char *path, size_t length))   \
    X(bool, mlx5dv_is_supported, (struct ibv_device *))                                            \
    X(int, mlx5dv_query_device, (struct ibv_context *, mlx5_capabilities *))                       \
    X(struct ibv_mr *, mlx5dv_reg_dmabuf_mr, (struct ibv_pd *, uint64_t offset, size_t bytes,      \
                                              uint64_t address, int descriptor, int access,        \
                                              int mlx5_access))

/* From rdma-core 62. */
#define NEWER_VERBS_FUNCTIONS(X)                                                                   \
    X(int, ibv_query_port_speed, (struct ibv_context *, uint32_t port, uint64_t *hundreds_of_mbps))
/* clang-format on */

#endif
