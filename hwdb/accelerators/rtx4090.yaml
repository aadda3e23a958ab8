format: 1
title: NVIDIA GeForce RTX 4090
extends: generic
standing: published
source: NVIDIA's Ada white paper, as others quote it
device_names: {value: [NVIDIA GeForce RTX 4090], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 165.2 TFLOP/s
fp16: 165.2 TFLOP/s
fp8: 330.3 TFLOP/s
memory: {value: 24564 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: 1008 GB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.85
  fp8_efficiency: 0.8
  attention_efficiency: 0.7
