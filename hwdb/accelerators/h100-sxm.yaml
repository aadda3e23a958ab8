format: 1
title: NVIDIA H100 SXM
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 989 TFLOP/s
fp16: 989 TFLOP/s
fp8: 1979 TFLOP/s
memory: 80 GiB
memory_rate: 3.35 TB/s
