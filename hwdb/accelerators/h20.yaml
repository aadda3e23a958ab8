format: 1
title: NVIDIA H20
extends: h100-sxm
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
device_names: {value: [NVIDIA H20], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 148 TFLOP/s
fp16: 148 TFLOP/s
fp8: 296 TFLOP/s
memory: 96 GiB
memory_rate: 4.0 TB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run; its peak is too low to meet the power limit
  matmul_efficiency: 0.92
  fp8_efficiency: 0.92
  attention_efficiency: 0.8
  error: 0.2
  expert_error: 0.25
