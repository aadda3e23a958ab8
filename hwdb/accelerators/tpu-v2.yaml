format: 1
title: Google TPU v2, one chip
extends: generic
standing: published
source: chenzomi12/AISystem:02Hardware/05Abroad/07TPU3.md
bf16: 45 TFLOP/s
memory: 16 GiB
memory_rate: 0.7 TB/s
training:
  standing: assumed
  source: no training run; steps are compiled whole
  matmul_efficiency: 0.75
  attention_efficiency: 0.45
  host: 0 us
  framework: maxtext
