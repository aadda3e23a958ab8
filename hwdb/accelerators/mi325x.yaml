format: 1
title: AMD MI325X
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI325X], standing: assumed, source: "unverified"}
bf16: 1307 TFLOP/s
fp16: 1307 TFLOP/s
fp8: 2615 TFLOP/s
memory: 256 GiB
memory_rate: 6.0 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.5
  fp8_efficiency: 0.47
  attention_efficiency: 0.3
