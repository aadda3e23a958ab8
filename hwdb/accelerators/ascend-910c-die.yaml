format: 1
title: Huawei Ascend 910C, one of its two dies
extends: generic
standing: published
source: https://www.emergentmind.com/topics/cloudmatrix-datacenter-architecture
bf16: 376 TFLOP/s
fp16: 376 TFLOP/s
memory: 64 GiB
memory_rate: 1.6 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.7
  attention_efficiency: 0.4
