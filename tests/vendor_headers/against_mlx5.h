#include "assertions.h"
#include "probes/mlx5_api.h"

#include <infiniband/mlx5dv.h>

SAME_VALUE(MLX5_QUERY_LAG_PORTS, MLX5DV_CONTEXT_MASK_NUM_LAG_PORTS)
SAME_VALUE(MLX5_ACCESS_DATA_DIRECT, MLX5DV_REG_DMABUF_ACCESS_DATA_DIRECT)
SAME_MEMBER(mlx5_capabilities, comp_mask, struct mlx5dv_context, comp_mask)
SAME_MEMBER(mlx5_capabilities, num_lag_ports, struct mlx5dv_context, num_lag_ports)

#define mlx5_capabilities struct mlx5dv_context
MLX5_FUNCTIONS(SAME_FUNCTION)
NEWER_VERBS_FUNCTIONS(SAME_FUNCTION)
