format: 1
title: NVIDIA H100 NVL
extends: h100-sxm
standing: published
source: https://www.aiminingco.com/gpu/h100-nvl/specs
device_names: {value: [NVIDIA H100 NVL], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: {value: 835 TFLOP/s, standing: assumed, source: "unverified"}
fp16: {value: 835 TFLOP/s, standing: assumed, source: "unverified"}
fp8: {value: 1671 TFLOP/s, standing: assumed, source: "unverified"}
memory: 94 GiB
memory_rate: 3.9 TB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run; a related chip, with another power limit
  matmul_efficiency: 0.58
  fp8_efficiency: 0.58
  attention_efficiency: 0.55
  error: 0.2
  expert_error: 0.25
