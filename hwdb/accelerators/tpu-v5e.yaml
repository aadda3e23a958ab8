format: 1
title: Google TPU v5e, one chip
extends: generic
standing: published
source: google/ml-workload-debugging-wiki:_wiki/entities/cloud-tpu.md
bf16: 197 TFLOP/s
memory: 16 GiB
memory_rate: 0.819 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
