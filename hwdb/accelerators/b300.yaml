format: 1
title: NVIDIA B300
extends: b200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA B300 SXM6 AC], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 2250 TFLOP/s
fp16: 2250 TFLOP/s
fp8: 4500 TFLOP/s
fp4: {value: 13500 TFLOP/s, standing: published, source: "NVIDIA's HGX page as others quote it: 108 PFLOP/s a board"}
memory: {value: 275040 MiB, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b300_sxm.yaml"}
memory_rate: {value: 7.75 TB/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b300_sxm.yaml"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.612, prior: 0.55}
  fp8_efficiency: {value: 0.591, prior: 0.55}
  attention_efficiency: {value: 0.585, prior: 0.55}
  fp4_efficiency: {value: 0.41, standing: assumed, source: "as far below its FP8 figure as gb200's is"}
  error: {value: 0.15, standing: assumed, source: "every run has experts"}
  expert_error: 0.113
