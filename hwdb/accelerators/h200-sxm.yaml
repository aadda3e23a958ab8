format: 1
title: NVIDIA H200 SXM
extends: h100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA H200], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 989 TFLOP/s
fp16: 989 TFLOP/s
fp8: 1979 TFLOP/s
memory: 141 GiB
memory_rate: 4.8 TB/s
