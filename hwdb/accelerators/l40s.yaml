format: 1
title: NVIDIA L40S
extends: generic
standing: published
source: ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/l40s.yaml
device_names: {value: [NVIDIA L40S], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 362 TFLOP/s
fp16: 362 TFLOP/s
fp8: 733 TFLOP/s
memory: {value: 46068 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: 864 GB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.6
  fp8_efficiency: 0.55
  attention_efficiency: 0.45
