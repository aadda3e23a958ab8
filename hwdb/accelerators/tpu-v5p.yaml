format: 1
title: Google TPU v5p, one chip
standing: published
source: https://docs.cloud.google.com/tpu/docs/v5p-training
bf16: 459 TFLOP/s
fp8: 459 TFLOP/s
memory: 95 GiB
memory_rate: 2.765 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  fp8_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
