format: 1
title: Huawei Ascend 910B
extends: generic
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
bf16: {value: 320 TFLOP/s, standing: assumed, source: "unverified"}
fp16: 320 TFLOP/s
memory: 64 GiB
memory_rate: {value: 1.6 TB/s, standing: assumed, source: "unverified"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.743, prior: 0.7}
  attention_efficiency: {value: 0.518, prior: 0.4}
  error: 0.0827
  expert_error: 0.113
