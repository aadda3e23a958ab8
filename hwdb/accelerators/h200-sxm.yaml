format: 1
title: NVIDIA H200 SXM
extends: h100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 989 TFLOP/s
fp16: 989 TFLOP/s
fp8: 1979 TFLOP/s
memory: 141 GiB
memory_rate: 4.8 TB/s
