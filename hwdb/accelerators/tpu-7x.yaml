format: 1
title: Google TPU 7x, one chip
standing: published
source: https://docs.cloud.google.com/tpu/docs/tpu7x
bf16: 2307 TFLOP/s
fp8: 4614 TFLOP/s
memory: 192 GiB
memory_rate: 7.38 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  fp8_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
