format: 1
title: NVIDIA RTX PRO 6000 Blackwell Server Edition
extends: generic
standing: published
source: ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/rtx_pro_6000_server.yaml
device_names: {value: [NVIDIA RTX PRO 6000 Blackwell Server Edition], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 467.8 TFLOP/s
fp16: 467.8 TFLOP/s
fp8: 935.6 TFLOP/s
fp4: 1871 TFLOP/s
memory: {value: 97887 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: {value: 1597 GB/s, standing: published, source: "NVIDIA's data sheet, as others quote it"}
serving:
  basis: {value: measured, standing: derived, source: "the serving runs listed in docs/accuracy.md"}
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.7
  fp8_efficiency: 0.65
  attention_efficiency: 0.5
