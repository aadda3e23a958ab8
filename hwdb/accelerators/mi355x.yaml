format: 1
title: AMD MI355X
extends: mi300x
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI355X], standing: published, source: "public logs"}
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
fp4: {value: 10100 TFLOP/s, standing: published, source: "stas00/ml-engineering:compute/accelerator/README.md"}
memory: 288 GiB
memory_rate: 8 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.532, prior: 0.5}
  attention_efficiency: {value: 0.308, prior: 0.3}
  fp8_efficiency: {value: 0.47, standing: assumed, source: "no run in FP8"}
  error: {value: 0.15, standing: assumed, source: "every run has experts"}
  expert_error: 0.113
