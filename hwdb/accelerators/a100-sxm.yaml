format: 1
title: NVIDIA A100 SXM, 80 GB
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA A100-SXM4-80GB], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 80 GiB
memory_rate: 2.039 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.863, prior: 0.8}
  attention_efficiency: {value: 0.55, standing: assumed, source: "no run spends long in it"}
  memory_efficiency: {value: 0.782, prior: 0.8}
  host: {value: 98.2 us, prior: 80 us}
  overlap_cost: {value: 1.83, prior: 2}
  sharding_copies: {value: 6.89, prior: 4}
  speed_spread: {value: 0.0168, prior: 0.015}
  error: {value: 0.04, standing: derived}
  expert_error: {value: 0.08, standing: derived}
