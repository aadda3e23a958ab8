format: 1
title: NVIDIA B300
extends: b200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 2250 TFLOP/s
fp16: 2250 TFLOP/s
fp8: 4500 TFLOP/s
memory: 288 GiB
memory_rate: 7.75 TB/s
training:
  standing: assumed
  source: no training run; a related chip, with another power limit
  error: 0.1
  expert_error: 0.15
