format: 1
title: Intel Gaudi 2
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 432 TFLOP/s
fp16: 432 TFLOP/s
fp8: 865 TFLOP/s
memory: 96 GiB
memory_rate: 2.46 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.85
  fp8_efficiency: 0.85
  attention_efficiency: 0.4
  host: 0 us
