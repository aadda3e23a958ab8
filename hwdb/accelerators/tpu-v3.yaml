format: 1
title: Google TPU v3, one chip
extends: generic
standing: published
source: https://docs.cloud.google.com/tpu/docs/v3
bf16: 123 TFLOP/s
memory: 32 GiB
memory_rate: 0.9 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
