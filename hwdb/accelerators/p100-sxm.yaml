format: 1
title: NVIDIA P100 SXM2
extends: generic
standing: published
source: https://sysrqmts.com/gpus/compare/nvidia-tesla-p100-sxm2-vs-nvidia-tesla-p40
device_names: {value: [Tesla P100-SXM2-16GB], standing: assumed, source: "unverified"}
fp16: 21.2 TFLOP/s
memory: 16 GiB
memory_rate: 0.732 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.75
  attention_efficiency: 0.3
