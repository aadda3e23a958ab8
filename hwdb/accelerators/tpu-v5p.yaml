format: 1
title: Google TPU v5p, one chip
extends: generic
standing: published
source: https://docs.cloud.google.com/tpu/docs/v5p-training
bf16: 459 TFLOP/s
fp8: 459 TFLOP/s
memory: 95 GiB
memory_rate: 2.765 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.839, prior: 0.8}
  attention_efficiency: {value: 0.35, prior: 0.45}
  fp8_efficiency: {value: 0.75, standing: assumed, source: "no run in FP8"}
  host: {value: 0 us, standing: assumed, source: "steps are compiled whole"}
  framework: {value: maxtext, standing: assumed, source: "the usual one"}
  error: 0.0827
  expert_error: 0.113
