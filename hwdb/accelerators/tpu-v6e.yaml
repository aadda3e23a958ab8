format: 1
title: Google TPU v6e, one chip
standing: published
source: google/ml-workload-debugging-wiki:_wiki/entities/cloud-tpu.md
bf16: 918 TFLOP/s
fp8: 918 TFLOP/s
memory: 32 GiB
memory_rate: 1.638 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  fp8_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
