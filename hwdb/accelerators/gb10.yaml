format: 1
title: NVIDIA GB10, its GPU
extends: generic
standing: published
source: NVIDIA's DGX Spark page, as others quote it
device_names: {value: [NVIDIA GB10], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: {value: 125 TFLOP/s, standing: assumed, source: "unverified; a quarter of fp4"}
fp16: {value: 125 TFLOP/s, standing: assumed, source: "unverified; a quarter of fp4"}
fp8: {value: 250 TFLOP/s, standing: assumed, source: "unverified; half of fp4"}
fp4: {value: 500 TFLOP/s, standing: derived, source: "half of the 1 PFLOP/s with sparsity"}
memory: {value: 122502 MiB, standing: published, source: "the least in public CUDA logs; the CPU shares it"}
memory_rate: 273 GB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: {value: 0.74, standing: derived, source: "92 TFLOP/s in https://github.com/huggingface/kernels/pull/283"}
  fp8_efficiency: 0.65
  attention_efficiency: 0.5
