format: 1
title: Google TPU 7x, one chip
extends: generic
standing: published
source: https://docs.cloud.google.com/tpu/docs/tpu7x
bf16: 2307 TFLOP/s
fp8: 4614 TFLOP/s
memory: 192 GiB
memory_rate: 7.38 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.803, prior: 0.8}
  fp8_efficiency: {value: 0.772, prior: 0.8}
  attention_efficiency: {value: 0.487, prior: 0.45}
  host: {value: 0 us, standing: assumed, source: "steps are compiled whole"}
  framework: {value: maxtext, standing: assumed, source: "the usual one"}
  error: 0.0827
  expert_error: {value: 0.2, standing: assumed, source: "no run has experts"}
