format: 1
title: NVIDIA H100 SXM
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA H100 80GB HBM3], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 989 TFLOP/s
fp16: 989 TFLOP/s
fp8: 1979 TFLOP/s
memory: 80 GiB
memory_rate: 3.35 TB/s
serving:
  basis: {value: measured, standing: derived, source: "the serving runs listed in docs/accuracy.md"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.65, prior: 0.7}
  fp8_efficiency: {value: 0.668, prior: 0.65}
  attention_efficiency: {value: 0.527, prior: 0.6}
  portable_attention: {value: 0.496, prior: 0.6}
  error: 0.0827
  expert_error: 0.113
