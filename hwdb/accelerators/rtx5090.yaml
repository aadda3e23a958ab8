format: 1
title: NVIDIA GeForce RTX 5090
extends: generic
standing: published
source: NVIDIA's RTX Blackwell white paper, as others quote it
device_names: {value: [NVIDIA GeForce RTX 5090], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 209.5 TFLOP/s
fp16: 209.5 TFLOP/s
fp8: 419 TFLOP/s
fp4: 1676 TFLOP/s
memory: {value: 32607 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: 1792 GB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.85
  fp8_efficiency: 0.8
  attention_efficiency: 0.7
