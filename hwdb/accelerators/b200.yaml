format: 1
title: NVIDIA B200
extends: generic
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA B200], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 2250 TFLOP/s
fp16: 2250 TFLOP/s
fp8: 4500 TFLOP/s
fp4: {value: 9000 TFLOP/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b200_sxm.yaml"}
memory: {value: 183359 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: {value: 7.7 TB/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b200_sxm.yaml"}
serving:
  basis: {value: measured, standing: derived, source: "the serving runs listed in docs/accuracy.md"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.449, prior: 0.55}
  fp8_efficiency: {value: 0.582, prior: 0.5}
  attention_efficiency: {value: 0.437, prior: 0.48}
  portable_attention: {value: 0.6, standing: assumed, source: "no run uses one; as on h100-sxm"}
  fp4_efficiency: {value: 0.38, standing: assumed, source: "as far below its FP8 figure as gb200's is"}
  error: 0.0827
  expert_error: 0.113
