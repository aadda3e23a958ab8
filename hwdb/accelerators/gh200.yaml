format: 1
title: NVIDIA GH200, its GPU
extends: h100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [NVIDIA GH200 120GB, NVIDIA GH200 480GB], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: 989 TFLOP/s
fp16: 989 TFLOP/s
fp8: 1979 TFLOP/s
memory: {value: 96 GiB, standing: assumed, source: "unverified"}
memory_rate: {value: 4.0 TB/s, standing: assumed, source: "unverified"}
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
