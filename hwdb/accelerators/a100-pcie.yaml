format: 1
title: NVIDIA A100 PCIe, 80 GB
extends: a100-sxm
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
device_names: {value: [NVIDIA A100 80GB PCIe], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 80 GiB
memory_rate: 1.935 TB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run; a related chip, with another power limit
  matmul_efficiency: 0.78
  attention_efficiency: 0.5
  error: 0.15
  expert_error: 0.2
