format: 1
title: AMD MI300X
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI300X], standing: published, source: "public logs"}
bf16: 1307 TFLOP/s
fp16: 1307 TFLOP/s
fp8: 2615 TFLOP/s
memory: 192 GiB
memory_rate: 5.3 TB/s
serving:
  host_scale: {value: 2.41, prior: 1, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
  basis: {value: measured, standing: derived, source: "the serving runs listed in docs/accuracy.md"}
  mxfp4: {value: on, standing: published, source: "OCP Microscaling Formats 1.0"}
  expert_kernel_scale: {value: 2.79, prior: 1, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.5
  fp8_efficiency: 0.47
  attention_efficiency: 0.3
