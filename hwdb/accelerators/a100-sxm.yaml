format: 1
title: NVIDIA A100 SXM, 80 GB
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA A100-SXM4-80GB], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 80 GiB
memory_rate: 2.039 TB/s
serving:
  basis: {value: measured, standing: derived, source: "the serving runs listed in docs/accuracy.md"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.774, prior: 0.8}
  attention_efficiency: {value: 0.543, prior: 0.55}
  error: 0.0827
  expert_error: {value: 0.2, standing: assumed, source: "no run has experts"}
