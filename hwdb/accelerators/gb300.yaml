format: 1
title: NVIDIA GB300, one GPU
extends: gb200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA GB300], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
fp4: {value: 15000 TFLOP/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/gb300.yaml"}
memory: {value: 284208 MiB, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/gb300.yaml"}
memory_rate: 8 TB/s
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.644, prior: 0.6}
  fp8_efficiency: {value: 0.706, prior: 0.6}
  attention_efficiency: {value: 0.684, prior: 0.6}
  fp4_efficiency: {value: 0.473, prior: 0.45}
  error: 0.0827
  expert_error: 0.113
