format: 1
title: AMD MI325X
extends: mi300x
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI325X], standing: assumed, source: "unverified"}
bf16: 1307 TFLOP/s
fp16: 1307 TFLOP/s
fp8: 2615 TFLOP/s
memory: 256 GiB
memory_rate: 6.0 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.488, prior: 0.5}
  fp8_efficiency: {value: 0.547, prior: 0.47}
  attention_efficiency: {value: 0.332, prior: 0.3}
  error: 0.0827
  expert_error: {value: 0.2, standing: assumed, source: "no run has experts"}
