format: 1
title: NVIDIA GH200, its GPU
extends: h100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 989 TFLOP/s
fp16: 989 TFLOP/s
fp8: 1979 TFLOP/s
memory: {value: 96 GiB, standing: assumed, source: "unverified"}
memory_rate: {value: 4.0 TB/s, standing: assumed, source: "unverified"}
