format: 1
title: AMD MI250X, one of its two dies
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI250X, AMD Instinct MI250X/MI250, AMD Instinct MI250X / MI250], standing: published, source: "public logs"}
bf16: 191.5 TFLOP/s
fp16: 191.5 TFLOP/s
memory: 64 GiB
memory_rate: 1.64 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.65
  attention_efficiency: 0.4
