foreach(name cuda cuda_12 nccl nvml hip hsa mlx5)
  add_script_test(vendor_${name} check_vendor.sh ${name} ${PROJECT_BINARY_DIR} ${CUDA_INCLUDE_DIR}
                  ${NCCL_INCLUDE_DIR})
endforeach()
