format: 1
title: Intel Gaudi 3
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 1677 TFLOP/s
fp16: {value: 419 TFLOP/s, standing: assumed, source: "unverified; 459 at the announced clock, scaled as bf16 is; stas00/ml-engineering:compute/accelerator/README.md"}
fp8: 1677 TFLOP/s
memory: 128 GiB
memory_rate: 3.7 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.7
  fp8_efficiency: 0.7
  attention_efficiency: 0.3
  host: 0 us
