format: 1
title: Google TPU v4, one chip
extends: generic
standing: published
source: https://docs.cloud.google.com/tpu/docs/v4
bf16: 275 TFLOP/s
memory: 32 GiB
memory_rate: 1.2 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
