format: 1
title: NVIDIA H800 SXM
extends: h100-sxm
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
device_names: {value: [NVIDIA H800], standing: published, source: "NVIDIA/open-gpu-kernel-modules:src/nvidia/generated/g_nv_name_released.h"}
bf16: {value: 989 TFLOP/s, standing: assumed, source: "unverified"}
fp16: {value: 989 TFLOP/s, standing: assumed, source: "unverified"}
fp8: {value: 1979 TFLOP/s, standing: assumed, source: "unverified"}
memory: 80 GiB
memory_rate: {value: 3.35 TB/s, standing: assumed, source: "unverified"}
serving:
  basis: {value: extrapolated, standing: derived, source: "serving runs on a related chip"}
