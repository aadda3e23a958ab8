format: 1
title: Huawei Ascend 910B
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
bf16: {value: 320 TFLOP/s, standing: assumed, source: "unverified"}
fp16: 320 TFLOP/s
memory: 64 GiB
memory_rate: {value: 1.6 TB/s, standing: assumed, source: "unverified"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.7
  attention_efficiency: 0.4
