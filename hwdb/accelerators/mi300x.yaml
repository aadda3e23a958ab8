format: 1
title: AMD MI300X
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI300X], standing: published, source: "public logs"}
bf16: 1307 TFLOP/s
fp16: 1307 TFLOP/s
fp8: 2615 TFLOP/s
memory: 192 GiB
memory_rate: 5.3 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.5
  fp8_efficiency: 0.47
  attention_efficiency: 0.3
