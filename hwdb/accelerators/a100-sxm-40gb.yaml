format: 1
title: NVIDIA A100 SXM, 40 GB
extends: a100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA A100-SXM4-40GB], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 40 GiB
memory_rate: {value: 1.555 TB/s, standing: assumed, source: "unverified"}
