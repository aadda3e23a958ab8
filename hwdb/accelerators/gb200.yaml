format: 1
title: NVIDIA GB200, one GPU
extends: b200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA GB200], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
fp4: {value: 10000 TFLOP/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/gb200.yaml"}
memory: {value: 189471 MiB, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/gb200.yaml"}
memory_rate: 8 TB/s
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.626, prior: 0.6}
  fp8_efficiency: {value: 0.51, prior: 0.55}
  attention_efficiency: {value: 0.611, prior: 0.52}
  fp4_efficiency: {value: 0.372, prior: 0.41}
  error: 0.0827
  expert_error: 0.113
