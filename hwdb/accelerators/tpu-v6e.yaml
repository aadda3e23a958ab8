format: 1
title: Google TPU v6e, one chip
extends: generic
standing: published
source: google/ml-workload-debugging-wiki:_wiki/entities/cloud-tpu.md
bf16: 918 TFLOP/s
fp8: 918 TFLOP/s
memory: 32 GiB
memory_rate: 1.638 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.795, prior: 0.8}
  attention_efficiency: {value: 0.399, prior: 0.45}
  fp8_efficiency: {value: 0.75, standing: assumed, source: "no run in FP8"}
  host: {value: 0 us, standing: assumed, source: "steps are compiled whole"}
  framework: {value: maxtext, standing: assumed, source: "the usual one"}
  error: 0.0827
  expert_error: 0.113
