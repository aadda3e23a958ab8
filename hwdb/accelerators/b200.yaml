format: 1
title: NVIDIA B200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA B200], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 2250 TFLOP/s
fp16: 2250 TFLOP/s
fp8: 4500 TFLOP/s
fp4: {value: 9000 TFLOP/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b200_sxm.yaml"}
memory: {value: 183359 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: {value: 7.7 TB/s, standing: published, source: "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b200_sxm.yaml"}
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  matmul_efficiency: {value: 0.466, prior: 0.55}
  fp8_efficiency: {value: 0.42, standing: assumed, source: "as far below its BF16 figure as gb200's is"}
  attention_efficiency: {value: 0.436, prior: 0.5}
  memory_efficiency: {value: 0.782, prior: 0.8}
  host: {value: 98.2 us, prior: 80 us}
  overlap_cost: {value: 1.83, prior: 2}
  sharding_copies: {value: 6.89, prior: 4}
  speed_spread: {value: 0.0168, prior: 0.015}
  error: {value: 0.04, standing: derived}
  expert_error: {value: 0.08, standing: derived}
