format: 1
title: NVIDIA V100 SXM, 32 GB
extends: generic
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
device_names: {value: [Tesla V100-SXM2-32GB, Tesla V100-SXM3-32GB], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
fp16: 125 TFLOP/s
memory: 32 GiB
memory_rate: 0.9 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.75
  attention_efficiency: 0.3
