format: 1
title: NVIDIA GB300, one GPU
extends: gb200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
memory: {value: 288 GiB, standing: assumed, source: "unverified"}
memory_rate: 8 TB/s
training:
  standing: assumed
  source: no training run; a related chip, with another power limit
  error: 0.1
  expert_error: 0.15
