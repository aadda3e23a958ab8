format: 1
title: NVIDIA H100 PCIe
extends: h100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA H100 PCIe], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 756 TFLOP/s
fp16: 756 TFLOP/s
fp8: 1513 TFLOP/s
memory: 80 GiB
memory_rate: 2.0 TB/s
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
