format: 1
title: NVIDIA H200 NVL
extends: h100-nvl
standing: published
source: NVIDIA's H200 page, as others quote it
device_names: {value: [NVIDIA H200 NVL], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 835.5 TFLOP/s
fp16: 835.5 TFLOP/s
fp8: 1670.5 TFLOP/s
memory: {value: 143771 MiB, standing: published, source: "nvidia-smi in public logs"}
memory_rate: 4.8 TB/s
