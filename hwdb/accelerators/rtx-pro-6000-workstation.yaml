format: 1
title: NVIDIA RTX PRO 6000 Blackwell Workstation Edition
extends: generic
standing: published
source: NVIDIA's RTX PRO white paper, as others quote it
device_names: {value: [NVIDIA RTX PRO 6000 Blackwell Workstation Edition], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 503.8 TFLOP/s
fp16: 503.8 TFLOP/s
fp8: 1007.6 TFLOP/s
fp4: {value: 2015 TFLOP/s, standing: derived, source: "twice fp8"}
memory: {value: 97887 MiB, standing: assumed, source: "unverified; as the Server Edition"}
memory_rate: 1792 GB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.7
  fp8_efficiency: 0.65
  attention_efficiency: 0.5
